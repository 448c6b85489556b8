#include "jobs/options_for_output.hpp"

#include "formats/stored.hpp"
#include "jobs/weld_advice.hpp"
#include "mesh/attribute_matcher.hpp"
#include "mesh/attributes.hpp"
#include "mesh/joined.hpp"
#include "mesh/parts.hpp"
#include "mesh/triangulate.hpp"
#include "ops/plan.hpp"

namespace meshweld::io {
namespace {

/// What the user has matched loosely stays on the vertices, to merge as asked.
void move_to_corners_if_exact(Mesh& mesh, Usage usage, const MeshWeldOptions& options) {
  const Column* column = find_column(mesh.attributes, usage);
  if (column == nullptr || AttributeMatcher(options).matching(*column).match != Match::exact) return;
  std::optional<Column> values =
      usage == Usage::color ? take_colours(mesh.attributes) : take_attribute(mesh.attributes, usage, 2, 3);
  if (!values) return;
  std::optional<CornerColumn> own = take_corner_attribute(mesh.faces, usage, 1, no_index);
  mesh.faces.corner_attributes.push_back(overlay(std::move(own), std::move(*values), mesh.faces.indices));
}

void free_vertices(Mesh& mesh, MeshWeldOptions& options) {
  for (const Usage usage : {Usage::uv, Usage::color}) move_to_corners_if_exact(mesh, usage, options);
  for (const Column& column : mesh.attributes) {
    const bool is_held = column.name == "uv" || column.name == "color";
    if (!is_held) options.ignore.push_back(column.name);
  }
}

/// The same for a format that holds only normals and UVs on corners. Lines and points have none.
void free_vertices_of_faces(Mesh& mesh, const MeshWeldOptions& options) {
  if (mesh.lines.size() + mesh.points.size() != 0) return;
  for (const Usage usage : {Usage::uv, Usage::normal}) move_to_corners_if_exact(mesh, usage, options);
}

}  // namespace

void drop_unwanted_groups(Mesh& mesh, const MeshWeldOptions& options, const FormatTraits& format) {
  if (options.normals.kind != Normals::Kind::drop || format.statements) return;
  for (Part& part : mesh.parts) part.smoothing.clear();
}

MeshWeldOptions options_for_output(MeshWeldOptions options, const FormatTraits& format, std::span<Mesh> meshes) {
  options.normals.on_corners = format.normals_on == NormalsOn::corners;
  const bool makes_solids = Plan(options).repairs();
  const bool splits_as_asked = repairs_fully(options) || (options.manifold && !format.manifold);
  options.separate_sheets = options.separate_sheets || (makes_solids && !format.shared_vertices);
  for (Mesh& mesh : meshes) {
    const bool has_faces = mesh.faces.size() != 0;
    if (has_faces && format.values_on_corners) free_vertices(mesh, options);
    if (has_faces && makes_solids && options.normals.on_corners) free_vertices_of_faces(mesh, options);
    // Two bent polygons may be cut along one diagonal, which a repair has to see.
    if (splits_as_asked && !format.polygons && !options.keep_degenerate) cut_polygons(mesh);
    drop_unwanted_groups(mesh, options, format);
  }
  return options;
}

bool is_closed_by_position(const Mesh& mesh) {
  const Mesh merged = merged_by_position(mesh, on_this_cpu());
  const Topology found = topology(merged.faces.view(), merged.vertex_count());
  return found.edges != 0 && found.open_edges == 0;
}

void keep_surfaces_apart(MeshWeldOptions& options, const Codec& format, std::span<const Mesh> meshes) {
  // Open objects may be the two sides of a crack that is to be closed, or of a surface that is to be oriented.
  const bool joins_open_objects = uses_tolerance(options) || Plan(options).repairs();
  options.manifold = true;
  if (meshes.size() != 1 || meshes[0].parts.empty() || number_objects(meshes[0]).back() == 0) return;
  std::size_t objects = 0;
  std::size_t closed = 0;
  for_each_stored_mesh(meshes[0], format, [&](const Mesh& stored) {
    ++objects;
    closed += is_closed_by_position(stored) ? 1 : 0;
  });
  if (objects > 1 && closed != 0 && (closed == objects || !joins_open_objects)) options.per_object = true;
}

}  // namespace meshweld::io
