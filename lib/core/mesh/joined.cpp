#include "mesh/joined.hpp"

#include "mesh/append.hpp"
#include "mesh/apply.hpp"
#include "mesh/bulk.hpp"
#include "mesh/columns.hpp"
#include "weld/clean_faces.hpp"

namespace meshweld {

Mesh bare_faces(const Mesh& mesh) {
  Column positions = column_like(mesh.positions, mesh.positions.type, mesh.positions.components, 0);
  positions.data = copy_of(mesh.positions.data);
  return {.positions = std::move(positions),
          .faces = {copy_of(mesh.faces.indices), copy_of(mesh.faces.offsets), mesh.faces.arity}};
}

bool have_same_bare_faces(const Mesh& a, const Mesh& b) {
  return a.positions.type == b.positions.type && a.positions.components == b.positions.components &&
         a.faces.arity == b.faces.arity && have_same_bytes(a.positions.data, b.positions.data) &&
         have_same_bytes(a.faces.indices, b.faces.indices) && have_same_bytes(a.faces.offsets, b.faces.offsets);
}

JoinedMeshes::JoinedMeshes(const std::vector<const Mesh*>& meshes) : only_(meshes.size() == 1 ? meshes[0] : nullptr) {
  Start next;
  std::vector<Mesh> copies;
  for (const Mesh* mesh : meshes) {
    starts_.push_back(next);
    next.vertex += mesh->vertex_count();
    next.face += mesh->faces.size();
    next.corner += mesh->faces.indices.size();
    if (only_ == nullptr) copies.push_back(bare_faces(*mesh));
  }
  starts_.push_back(next);
  joined_ = append_meshes(std::move(copies));
}

Mesh merged_by_position(const Mesh& mesh, const Execution& execution) {
  const Weld places = weld({mesh.positions.view()}, {.execution = execution});
  Mesh merged{.positions = take_rows(mesh.positions, places.anchors),
              .faces = {look_up(mesh.faces.indices, places.remap), copy_of(mesh.faces.offsets), mesh.faces.arity}};
  merged.origin = mesh.origin;
  if (needs_cleaning(merged.faces.view(), {})) {
    CleanFaces cleaned = clean_faces(merged.faces.view());
    replace_elements(merged, &Mesh::faces, cleaned);
  }
  return merged;
}

}  // namespace meshweld
