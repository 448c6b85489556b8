// Assimp gets the mesh as GLB, the one format that it reads without undoing the indexing.
#include "formats/companions.hpp"
#include "formats/gltf/gltf.hpp"
#include "formats/scene/assimp.hpp"
#include "formats/scene/scene.hpp"

namespace meshweld::io {

// Its other exporters weld, split or round by themselves.
void write_dae(Mesh& mesh, Target& target) {
  const Assimp* assimp = Assimp::get();
  if (assimp == nullptr) target.fail(scene_hint());
  if (target.options.encoding == Encoding::binary)
    target.fail("this format has no binary form", ErrorCode::invalid_argument);
  if (mesh.faces.size() + mesh.lines.size() == 0) target.fail("this format needs faces or lines");
  std::string glb;
  Sink sink([&](std::string_view bytes) { glb += bytes; }, false);
  WriteOptions options = target.options;
  options.encoding = Encoding::keep;
  Target inner{target.name, {}, target.stem, options, sink, target.outputs, target.notes};
  inner.only_geometry = true;
  write_gltf(mesh, true, inner);
  sink.finish();
  target.lost = inner.lost;
  target.renumbered = inner.renumbered;
  target.copied_vertices = inner.copied_vertices;

  const Assimp::Scene scene = assimp->import(Source(target.name, glb), "glb");
  const std::unique_ptr<const aiExportDataBlob, decltype(assimp->release_blob)> blob(
      assimp->export_blob(scene.get(), "collada", 0), assimp->release_blob);
  if (!blob) target.fail("Assimp cannot write this mesh");
  std::string text(static_cast<const char*>(blob->data), blob->size);
  // The exporter stamps the time of day, and equal meshes are to give equal bytes.
  for (const std::string tag : {"<created>", "<modified>"}) {
    if (const std::size_t at = text.find(tag); at != std::string::npos) {
      text.replace(at + tag.size(), text.find('<', at + 1) - at - tag.size(), "2000-01-01T00:00:00");
    }
  }
  target.sink.write(text);
  target.report_loss("converted through Assimp, which writes floats and triangles; materials and more may be lost");
}

}  // namespace meshweld::io
