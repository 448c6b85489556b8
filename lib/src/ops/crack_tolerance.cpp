// The engines search, in weld/pipeline/cracks.hpp. The test for pinches needs an `Adjacency`, and so comes from here.
#include "ops/crack_tolerance.hpp"

#include "meshweld/cuda.hpp"
#include "meshweld/tolerance.hpp"
#include "ops/topology/pinches.hpp"
#include "platform/progress.hpp"
#include "weld/crack_search.hpp"

namespace meshweld {

double crack_tolerance(const View& positions, const FaceView& faces, const Execution& execution) {
  return search_cracks(positions, faces, merging_pinches, {}, execution).tolerance;
}

internal::CrackWeld internal::weld_cracks(const View& positions, const FaceView& faces, const Execution& execution) {
  // What is never touched takes no memory.
  Weld made{Array<u32>(positions.count), Array<u32>(positions.count), Array<u32>(positions.count)};
  const WeldBuffers out{made.remap.data(), made.sources.data(), made.anchors.data()};
  const FoundCracks found =
      in_stage(0.7, [&] { return search_cracks(positions, faces, merging_pinches, out, execution); });
  if (found.welded_vertices == 0)
    return {found.tolerance, weld({positions}, {.tolerance = found.tolerance, .execution = execution})};
  made.sources.resize(found.welded_vertices);
  made.anchors.resize(found.welded_vertices);
  return {found.tolerance, std::move(made)};
}

double cuda::crack_tolerance(const View& positions, const FaceView& faces, Workspace& workspace, Stream stream) {
  return search_cracks(positions, faces, merging_pinches, workspace, stream);
}

}  // namespace meshweld
