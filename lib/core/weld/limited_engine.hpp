// A weld on an engine whose memory may be too small for the mesh, as a GPU's is.
#pragma once

#include <functional>
#include <optional>

#include "meshweld/weld.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// Welds host arrays, and returns the number of new vertices. It throws `out_of_device_memory` if they do not fit.
using LimitedEngine = std::function<u32(const Vertices&, const WeldBuffers&, const WeldOptions&)>;

/// Welds the mesh whole if it fits, and otherwise in parts of at least `least_part` vertices. Empty if no such part
/// fits, or if the parts leave so much to do that the CPU alone is faster.
std::optional<u32> weld_whole_or_in_parts(const LimitedEngine& engine, const Vertices& vertices, const WeldBuffers& out,
                                          const WeldOptions& options, u64 least_part);

/// The vertices from `first` up to `end`.
Vertices rows_between(Vertices vertices, u64 first, u64 end);

}  // namespace meshweld
