// Writes DAE. Assimp gets the mesh as GLB, the one format that it reads without undoing the indexing. Its other
// exporters weld, split or round by themselves.
#include "base/print.hpp"
#include "formats/assimp/isolate.hpp"
#include "formats/assimp/scene.hpp"
#include "formats/codec.hpp"
#include "formats/convert/precision.hpp"
#include "mesh/frame.hpp"

namespace meshweld::io {
namespace {

std::string as_glb(Mesh& mesh, Target& target) {
  std::string glb;
  Sink sink([&](std::string_view bytes) { glb += bytes; }, false);
  WriteOptions options = target.options;
  options.encoding = Encoding::keep;
  Target inner{target.name, {}, target.stem, options, sink, target.outputs, target.notes};
  inner.only_geometry = true;
  codec_named("glb")->write(mesh, inner);
  sink.finish();
  target.lost = inner.lost;
  target.renumbered = inner.renumbered;
  target.copied_vertices = inner.copied_vertices;
  return glb;
}

/// In place of Assimp's, which names its version and the time of day, and claims metres with Y up for any mesh.
std::string dae_asset(const Frame& frame) {
  std::string asset =
      "<asset>\n"
      "    <contributor><authoring_tool>meshweld</authoring_tool></contributor>\n"
      "    <created>2000-01-01T00:00:00</created>\n"
      "    <modified>2000-01-01T00:00:00</modified>\n";
  if (frame.metres_per_unit != 0) {
    asset += message("    <unit name=\"{}\" meter=\"{}\"/>\n", frame.metres_per_unit == 1 ? "meter" : "unit",
                     to_text(frame.metres_per_unit));
  }
  if (frame.up != UpAxis::unknown) asset += message("    <up_axis>{}_UP</up_axis>\n", letter_of(frame.up));
  return asset + "  ";
}

}  // namespace

void write_dae(Mesh& mesh, Target& target) {
  if (Assimp::get() == nullptr) target.fail(scene_hint());
  if (target.options.encoding == Encoding::binary)
    target.fail("this format has no binary form", ErrorCode::invalid_argument);
  if (mesh.faces.size() + mesh.lines.size() == 0) target.fail("this format needs faces or lines");
  const Frame frame = origin_of(mesh).frame;
  // Here, since Assimp would round an origin in a node without a word.
  fit_precision(mesh, target, Storage::only_float);
  const std::string glb = as_glb(mesh, target);

  const Source source(target.name, glb);
  const auto send = [](const Assimp& assimp, const aiScene& scene, WireWriter& out) {
    const aiExportDataBlob* blob = assimp.export_blob(&scene, "collada", 0);
    out.put_bytes(blob != nullptr ? std::string_view(static_cast<const char*>(blob->data), blob->size) : "");
  };
  WireReader wire = with_imported_scene({source, "glb", "write", target.notes}, send);
  const std::string_view text = wire.get_bytes();
  const std::size_t asset_begin = text.find("<asset>");
  const std::size_t asset_end = text.find("</asset>", asset_begin);
  if (asset_end == std::string_view::npos || !trim(text).ends_with("</COLLADA>"))
    target.fail("Assimp cannot write this mesh");
  target.sink.write(text.substr(0, asset_begin));
  target.sink.write(dae_asset(frame));
  target.sink.write(text.substr(asset_end));
  target.report_loss("converted through Assimp, which writes floats and triangles; materials and more may be lost");
}

}  // namespace meshweld::io
