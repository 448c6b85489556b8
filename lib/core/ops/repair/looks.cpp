#include "ops/repair/looks.hpp"

#include <algorithm>

#include "mesh/attributes.hpp"
#include "mesh/face_geometry.hpp"

namespace meshweld::repair {
namespace {

std::size_t last_not_above(const std::vector<u64>& starts, u64 number) {
  return starts.empty() ? 0 : std::ranges::upper_bound(starts, number) - starts.begin() - 1;
}

/// Lists count as equal.
bool have_equal_rows(const Column& column, u64 a, u64 b) {
  if (a == no_index || b == no_index) return a == b;
  return column.is_list() || stream_of(column.view()).equal(a, b);
}

}  // namespace

Looks::Looks(std::vector<const Mesh*> meshes, const JoinedMeshes& joined) : meshes_(std::move(meshes)) {
  for (std::size_t mesh = 0; mesh < meshes_.size(); ++mesh) {
    first_corners_.push_back(joined.start(mesh).corner);
    first_faces_.push_back(joined.start(mesh).face);
  }
}

std::size_t Looks::mesh_at(u64 corner) const { return last_not_above(first_corners_, corner); }

bool Looks::has_normals() const {
  return std::ranges::any_of(meshes_, [](const Mesh* mesh) { return !CornerValues(*mesh, Usage::normal).empty(); });
}

Point3 Looks::normal_at(u64 corner) const {
  if (meshes_.empty()) return {};
  const std::size_t mesh = mesh_at(corner);
  return unit_or_zero(CornerValues(*meshes_[mesh], Usage::normal).at(corner - first_corners_[mesh]));
}

bool Looks::have_same(Usage usage, u64 corner, u64 other) const {
  if (meshes_.empty() || !in_one_mesh(corner, other)) return meshes_.empty();
  const Mesh& mesh = *meshes_[mesh_at(corner)];
  const u64 a = corner - first_corners_[mesh_at(corner)];
  const u64 b = other - first_corners_[mesh_at(corner)];
  if (const CornerColumn* column = find_column(mesh.faces.corner_attributes, usage))
    return have_equal_rows(column->values, column->row(a), column->row(b));
  const Column* column = find_column(mesh.attributes, usage);
  return column == nullptr || have_equal_rows(*column, mesh.faces.indices[a], mesh.faces.indices[b]);
}

bool Looks::have_same_vertex_values(u64 corner, u64 other) const {
  if (meshes_.empty() || !in_one_mesh(corner, other)) return meshes_.empty();
  const Mesh& mesh = *meshes_[mesh_at(corner)];
  const u32 a = mesh.faces.indices[corner - first_corners_[mesh_at(corner)]];
  const u32 b = mesh.faces.indices[other - first_corners_[mesh_at(corner)]];
  return std::ranges::all_of(mesh.attributes, [&](const Column& column) { return have_equal_rows(column, a, b); });
}

Looks::Material Looks::material_of(u64 face) const {
  const std::size_t mesh = last_not_above(first_faces_, face);
  if (meshes_.empty() || meshes_[mesh]->parts.empty()) return {mesh, ""};
  const auto after = std::ranges::upper_bound(meshes_[mesh]->parts, face - first_faces_[mesh], {}, &Part::first_face);
  return {mesh, std::prev(after)->material};
}

bool Looks::have_same_material_and_colour(u64 face, u64 other) const {
  const Material material = material_of(face);
  if (meshes_.empty() || material != material_of(other)) return meshes_.empty();
  const Column* colours = find_column(meshes_[material.first]->faces.attributes, Usage::color);
  const u64 first = first_faces_[material.first];
  return colours == nullptr || have_equal_rows(*colours, face - first, other - first);
}

}  // namespace meshweld::repair
