// The search for a tolerance, as `ops` sees it. Pointers and sizes have been checked.
#pragma once

#include <functional>
#include <span>

#include "meshweld/cuda.hpp"

namespace meshweld {

/// Whether a remap makes faces less manifold. Both are in host memory.
using PinchTest = std::function<bool(const FaceView&, std::span<const std::uint32_t>)>;

struct FoundCracks {
  double tolerance = 0;
  std::uint32_t welded_vertices = 0;  ///< If not 0, the search has left the weld with that tolerance in its buffers.
};

/// On host memory, with the engine that `execution` chooses. The buffers are all null, or none is.
FoundCracks search_cracks(const View& positions, const FaceView& faces, const PinchTest& pinches,
                          const WeldBuffers& out, const Execution& execution);

namespace cuda {

/// On device memory.
double search_cracks(const View& positions, const FaceView& faces, const PinchTest& pinches, Workspace& workspace,
                     Stream stream);

}  // namespace cuda
}  // namespace meshweld
