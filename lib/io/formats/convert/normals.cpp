#include "formats/convert/normals.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "mesh/usage.hpp"
#include "ops/normals.hpp"

namespace meshweld::io {

void fit_normals(MeshRows& rows, const FormatTraits& format, const Target& target) {
  if (format.normals_on == NormalsOn::nothing || rows.face_count() == 0) return;
  Mesh& mesh = rows.outline();
  Coverage coverage = Coverage::none;
  if (find_column(mesh.faces.corner_attributes, Usage::normal) != nullptr) coverage = rows.corners_with(Usage::normal);
  if (find_column(mesh.attributes, Usage::normal) != nullptr) coverage = Coverage::all;

  const auto is_normal = [](const std::string& name) { return is_one_of(name, {"normal", "all"}); };
  const bool may_split = std::ranges::none_of(target.options.ignore, is_normal);
  const bool converts_groups =
      has_smoothing_groups(mesh) && !format.statements && (may_split || coverage != Coverage::none);
  const bool zeros_are_missing = origin_of(mesh).has_blank_normals || format.normalises;
  const ZeroNormals zeros = zeros_are_missing ? ZeroNormals::are_missing : ZeroNormals::are_values;

  if (coverage == Coverage::none) {
    if (converts_groups) add_missing_normals(rows.whole("smoothing groups, except with `normals` drop,"), zeros);
  } else if (zeros_are_missing || (coverage == Coverage::some && format.normals_on == NormalsOn::vertices)) {
    add_missing_normals(rows.whole("faces of which only some have normals, except with `normals` drop,"), zeros);
  }
  if (!converts_groups) return;
  for (Part& part : mesh.parts) part.smoothing.clear();
}

}  // namespace meshweld::io
