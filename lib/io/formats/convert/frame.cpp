#include "formats/convert/frame.hpp"

#include <algorithm>

#include "mesh/frame.hpp"
#include "meshweld/bounds.hpp"
#include "platform/parallel.hpp"

namespace meshweld::io {
namespace {

/// Programs that exchange scenes as OBJ or PLY mostly take them to be as glTF is.
Frame custom_of(const FormatTraits& format) { return completed(format.frame, {.metres_per_unit = 1, .up = UpAxis::y}); }

/// As an STL in a glTF, whose numbers were probably meant as millimetres.
void hint_at_size(const Mesh& mesh, const FormatTraits& format, const Target& target) {
  const Origin& origin = origin_of(mesh);
  const Frame likely = parts_that_differ({.metres_per_unit = origin.format.frame.metres_per_unit}, format.frame);
  if (origin.frame.metres_per_unit != 0 || is_unknown(likely)) return;
  const Bounds box = bounds(mesh.positions.view(), on_this_cpu());
  if (box.empty()) return;
  const double width = std::max({box.max[0] - box.min[0], box.max[1] - box.min[1], box.max[2] - box.min[2]});
  target.warn(message("a .{} file has no unit, so this is {:.4g} {} across; if it is in {}, add `scale` {}",
                      origin.format.name, width, frame_text({.metres_per_unit = format.frame.metres_per_unit}),
                      frame_text(likely), likely.metres_per_unit / format.frame.metres_per_unit));
}

Frame common_frame(std::span<const Mesh> meshes, const FormatTraits& output) {
  Frame first;
  for (const Mesh& mesh : meshes) first = completed(first, origin_of(mesh).frame);
  // An STL beside a 3MF is in millimetres, whatever they become.
  const auto is_settled = [&](const Mesh& mesh) {
    const Origin& origin = origin_of(mesh);
    return origin.frame.metres_per_unit != 0 || origin.format.frame.metres_per_unit == first.metres_per_unit;
  };
  return is_unknown(first) || std::ranges::all_of(meshes, is_settled) ? first : completed(output.frame, first);
}

}  // namespace

void fit_frame(Mesh& mesh, const FormatTraits& format, const Target& target) {
  convert_to_frame(mesh, frame_when_written(origin_of(mesh), format));
  if (format.declares_frame) return hint_at_size(mesh, format, target);
  const Frame unusual = parts_that_differ(origin_of(mesh).frame, custom_of(format));
  if (is_unknown(unusual)) return;
  target.warn(
      message("the input declares {}, which this format cannot say; the numbers are kept", frame_text(unusual)));
}

void bring_into_one_frame(std::span<Mesh> meshes, const FormatTraits& output, Notes& notes) {
  const Frame common = common_frame(meshes, output);
  if (is_unknown(common)) return;
  for (Mesh& mesh : meshes) {
    convert_to_frame(mesh, common);
    const Origin& origin = origin_of(mesh);
    const Frame unusual = parts_that_differ(common, completed(origin.frame, custom_of(origin.format)));
    if (!is_unknown(unusual)) {
      notes.warn("joined mesh", message("the .{} input keeps its numbers, which are taken to be in {}",
                                        origin.format.name, frame_text(unusual)));
    }
    declare_frame(mesh, common);
  }
}

}  // namespace meshweld::io
