// Takes parts out of a surface, has them edited on all threads, and puts them back.
#pragma once

#include <span>

#include "ops/repair/surface.hpp"
#include "platform/callback.hpp"

namespace meshweld::repair {

/// A surface of some whole parts. Its faces and corners keep their sources.
struct Batch {
  u32 number;
  Surface& surface;
  std::span<const u32> places;  ///< For each place that it starts with, that of the whole.
};

/// `batch_of_place` has `no_index` for the parts that are to stay. The whole does not change until all edits are done.
/// An edit may do all that `close_gaps` and `split` do.
void edit_in_batches(Surface& whole, std::span<const u32> batch_of_place, u32 batch_count, Callback<const Batch&> edit);

}  // namespace meshweld::repair
