#include "formats/convert/frame.hpp"

#include "mesh/frame.hpp"

namespace meshweld::io {
namespace {

/// Programs that exchange scenes as OBJ or PLY mostly take them to be as glTF is.
Frame custom_of(const FormatTraits& format) { return completed(format.frame, {.metres_per_unit = 1, .up = UpAxis::y}); }

}  // namespace

void fit_frame(Mesh& mesh, const FormatTraits& format, const Target& target) {
  if (format.declares_frame) return convert_to_frame(mesh, format.frame);
  const Frame unusual = parts_that_differ(origin_of(mesh).frame, custom_of(format));
  if (is_unknown(unusual)) return;
  target.warn(
      message("the input declares {}, which this format cannot say; the numbers are kept", frame_text(unusual)));
}

void bring_into_one_frame(std::span<Mesh> meshes, Notes& notes) {
  Frame common;
  for (const Mesh& mesh : meshes) common = completed(common, origin_of(mesh).frame);
  if (is_unknown(common)) return;
  for (Mesh& mesh : meshes) {
    convert_to_frame(mesh, common);
    const Origin& origin = origin_of(mesh);
    const Frame unusual = parts_that_differ(common, completed(origin.frame, custom_of(origin.format)));
    if (!is_unknown(unusual)) {
      notes.warn("joined mesh",
                 message("the .{} input keeps its numbers, which are taken to be as another declares: {}",
                         origin.format.name, frame_text(unusual)));
    }
    declare_frame(mesh, common);
  }
}

}  // namespace meshweld::io
