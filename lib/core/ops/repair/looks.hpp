// All that a repair may ask about attributes. Corners and faces are the input's, numbered through all its meshes.
#pragma once

#include <vector>

#include "base/point_tree.hpp"
#include "mesh/joined.hpp"
#include "mesh/usage.hpp"

namespace meshweld::repair {

class Looks {
 public:
  /// Of bare faces, which all look alike.
  Looks() = default;
  /// It points at the meshes.
  Looks(std::vector<const Mesh*> meshes, const JoinedMeshes& joined);

  [[nodiscard]] bool has_normals() const;
  /// A unit vector, or zero if the corner has none.
  [[nodiscard]] Point3 normal_at(u64 corner) const;

  [[nodiscard]] bool in_one_mesh(u64 corner, u64 other) const { return mesh_at(corner) == mesh_at(other); }
  /// These two hold only inside one mesh.
  [[nodiscard]] bool have_same(Usage usage, u64 corner, u64 other) const;
  [[nodiscard]] bool have_same_vertex_values(u64 corner, u64 other) const;

  /// The number of its mesh, and the name.
  using Material = std::pair<std::size_t, std::string_view>;
  [[nodiscard]] Material material_of(u64 face) const;
  [[nodiscard]] bool have_same_material_and_colour(u64 face, u64 other) const;

 private:
  [[nodiscard]] std::size_t mesh_at(u64 corner) const;

  std::vector<const Mesh*> meshes_;
  std::vector<u64> first_corners_;
  std::vector<u64> first_faces_;
};

}  // namespace meshweld::repair
