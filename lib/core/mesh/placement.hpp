// Where a node of a scene puts its meshes.
#pragma once

#include <array>
#include <functional>

#include "base/vec3.hpp"
#include "meshweld/mesh.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// An affine map: the top three rows of a matrix.
struct Placement {
  std::array<std::array<double, 4>, 3> rows{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

  /// This placement applied after `inner`.
  Placement operator*(const Placement& inner) const;
  bool operator==(const Placement&) const = default;

  [[nodiscard]] Vec3<double> moved(const Vec3<double>& point) const;
  /// By how much it multiplies volumes.
  [[nodiscard]] double volume_factor() const;
  /// It makes no distance more than so many times longer. That is exact unless it shears.
  [[nodiscard]] double stretch() const;
};

/// Moves a mesh with 3D float positions. Normals and tangents turn with it, and a mirror turns its faces so that they
/// still face out. Moved positions become doubles, which keeps distinct vertices apart far from the origin.
void place(Mesh& mesh, const Placement& placement);

/// The same with a placement for each vertex, as a skin gives. A face turns if its first vertex is mirrored.
void place_each_vertex(Mesh& mesh, const std::function<Placement(u64 vertex)>& placement_of);

}  // namespace meshweld
