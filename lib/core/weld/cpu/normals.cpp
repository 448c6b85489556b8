#include "weld/pipeline/normals.hpp"

#include "weld/cpu/engine.hpp"
#include "weld/cpu/entry.hpp"

namespace meshweld::cpu {

u32 find_normals(const View& positions, const FaceView& faces, const NormalBuffers& out, const NormalOptions& options) {
  Engine engine;
  return pipeline::find_normals(engine, positions, faces, out, options);
}

}  // namespace meshweld::cpu
