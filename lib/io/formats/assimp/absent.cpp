// Stands in for this folder in a build without Assimp.
#include "formats/assimp/scene.hpp"

namespace meshweld::io {

bool scene_reads(const std::string& /*extension*/) { return false; }
std::string scene_hint() { return "this build has no Assimp, and reads only OBJ, PLY, STL, OFF, 3MF and glTF"; }

Mesh read_scene(Source& source, const std::string& /*extension*/, Origin& /*origin*/) {
  source.fail(scene_hint(), ErrorCode::unsupported);
}
void write_dae(Mesh& /*mesh*/, Target& target) { target.fail(scene_hint()); }

}  // namespace meshweld::io
