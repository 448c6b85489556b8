#include "preview/surface_look.hpp"

#include "mesh/colour_space.hpp"
#include "mesh/triangulate.hpp"

namespace meshweld::io {
namespace {

/// Puts colours on a scale from 0 to 1, and drops a column that is called so but holds none.
void keep_unit_colours(std::vector<Column>& columns) {
  std::optional<Column> colours = take_colours(columns);
  std::erase_if(columns, [](const Column& column) { return usage_of(column) == Usage::color; });
  if (colours) columns.push_back(std::move(*colours));
}

/// Nothing if the mesh will do as it is.
std::optional<Mesh> converted_for_drawing(const Mesh& mesh) {
  const bool has_polygons = !mesh.faces.offsets.empty() || mesh.faces.arity != 3;
  const bool has_values =
      !mesh.attributes.empty() || !mesh.faces.attributes.empty() || !mesh.faces.corner_attributes.empty();
  if (!has_polygons && !has_values) return std::nullopt;
  Mesh copy = mesh;
  make_portable(copy);
  convert_colours(copy, ColourSpace::srgb);
  cut_polygons(copy);
  keep_unit_colours(copy.attributes);
  keep_unit_colours(copy.faces.attributes);
  if (CornerColumn* colours = find_column(copy.faces.corner_attributes, Usage::color))
    colours->values = unit_colours(colours->values);
  return copy;
}

}  // namespace

SurfaceLook::SurfaceLook(const Mesh& mesh)
    : converted_(converted_for_drawing(mesh)),
      mesh_(converted_ ? *converted_ : mesh),
      normals_(mesh_, Usage::normal),
      colours_(mesh_, Usage::color),
      face_colours_(find_column(mesh_.faces.attributes, Usage::color)),
      vertex_colours_(find_column(mesh_.attributes, Usage::color)) {}

Vec3<double> SurfaceLook::colour_at(u64 corner, const Vec3<double>& plain) const {
  return colours_.at(corner, face_colours_ != nullptr ? vector_in(*face_colours_, corner / 3) : plain);
}

Vec3<double> SurfaceLook::colour_of_vertex(u64 vertex, const Vec3<double>& plain) const {
  return vertex_colours_ != nullptr ? vector_in(*vertex_colours_, vertex) : plain;
}

}  // namespace meshweld::io
