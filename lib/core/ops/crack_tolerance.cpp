// The engines search, in weld/pipeline/cracks.hpp. The test for pinches needs an `Adjacency`, and so comes from here.
#include "meshweld/cuda.hpp"
#include "meshweld/tolerance.hpp"
#include "ops/topology/pinches.hpp"
#include "weld/crack_search.hpp"

namespace meshweld {

double crack_tolerance(const View& positions, const FaceView& faces, const Execution& execution) {
  return search_cracks(positions, faces, merging_pinches, {}, execution).tolerance;
}

double cuda::crack_tolerance(const View& positions, const FaceView& faces, Workspace& workspace, Stream stream) {
  return search_cracks(positions, faces, merging_pinches, workspace, stream);
}

}  // namespace meshweld
