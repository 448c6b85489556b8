#include "files/options_for_output.hpp"

#include "mesh/attribute_matcher.hpp"
#include "mesh/attributes.hpp"

namespace meshweld::io {
namespace {

void move_to_corners(Mesh& mesh, Usage usage) {
  std::optional<Column> values =
      usage == Usage::color ? take_colours(mesh.attributes) : take_attribute(mesh.attributes, usage, 2, 3);
  if (!values) return;
  std::optional<CornerColumn> own = take_corner_attribute(mesh.faces, usage, 1, no_index);
  mesh.faces.corner_attributes.push_back(overlay(std::move(own), std::move(*values), mesh.faces.indices));
}

/// What the user has matched loosely stays on the vertices, to merge as asked.
void free_vertices(Mesh& mesh, MeshWeldOptions& options) {
  const AttributeMatcher matcher(options);
  for (const Usage usage : {Usage::uv, Usage::color}) {
    const Column* column = find_column(mesh.attributes, usage);
    if (column != nullptr && matcher.matching(*column).match == Match::exact) move_to_corners(mesh, usage);
  }
  for (const Column& column : mesh.attributes) {
    const bool is_held = column.name == "uv" || column.name == "color";
    if (!is_held) options.ignore.push_back(column.name);
  }
}

}  // namespace

MeshWeldOptions options_for_output(MeshWeldOptions options, const FormatTraits& format, std::span<Mesh> meshes) {
  options.normals.on_corners = format.normals_on == NormalsOn::corners;
  if (format.normals_on == NormalsOn::nothing && options.normals.kind == Normals::Kind::compute)
    options.normals = Normals::drop();
  for (Mesh& mesh : meshes) {
    if (format.values_on_corners && mesh.faces.size() != 0) free_vertices(mesh, options);
  }
  return options;
}

}  // namespace meshweld::io
