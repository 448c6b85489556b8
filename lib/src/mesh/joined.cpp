#include "mesh/joined.hpp"

#include "mesh/append.hpp"

namespace meshweld {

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

}  // namespace meshweld
