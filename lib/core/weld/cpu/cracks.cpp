#include "weld/pipeline/cracks.hpp"

#include "weld/cpu/engine.hpp"
#include "weld/cpu/entry.hpp"

namespace meshweld::cpu {

FoundCracks search_cracks(const View& positions, const FaceView& faces, const PinchTest& pinches,
                          const WeldBuffers& out) {
  const PageReuse reuse;
  Engine engine;
  return pipeline::search_cracks(engine, positions, faces, pinches, out);
}

}  // namespace meshweld::cpu
