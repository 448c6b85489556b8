#include "weld/pipeline/cracks.hpp"

#include "weld/cpu/engine.hpp"
#include "weld/cpu/entry.hpp"

namespace meshweld::cpu {

double search_cracks(const View& positions, const FaceView& faces, const PinchTest& pinches) {
  const PageReuse reuse;
  Engine engine;
  return pipeline::search_cracks(engine, positions, faces, pinches);
}

}  // namespace meshweld::cpu
