// Small solids as lists of triangles, ways to damage them, and a plain judge of the result.
#pragma once

#include <map>
#include <set>

#include "base/point_tree.hpp"
#include "mesh/columns.hpp"
#include "meshweld/weld_mesh.hpp"
#include "support/shapes.hpp"

namespace meshweld::test {

using Facet = std::array<Point3, 3>;
using Facets = std::vector<Facet>;

inline Facets operator+(Facets all, const Facets& more) {
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

inline Facets turned(Facets facets) {
  for (Facet& facet : facets) std::swap(facet[1], facet[2]);
  return facets;
}

/// A parallelogram of `across` by `up` cells, which faces the way of the cross product of its sides.
inline Facets sheet(const Point3& corner, const Point3& side, const Point3& other_side, int across = 1, int up = 1) {
  const auto at = [&](int i, int j) { return corner + side * (1.0 * i / across) + other_side * (1.0 * j / up); };
  Facets facets;
  for (int cell = 0; cell < across * up; ++cell) {
    const int i = cell % across;
    const int j = cell / across;
    facets.push_back({at(i, j), at(i + 1, j), at(i + 1, j + 1)});
    facets.push_back({at(i, j), at(i + 1, j + 1), at(i, j + 1)});
  }
  return facets;
}

/// Its top comes last. Opposite sides are cut alike, so that cubes side by side share a wall.
inline Facets cube(const Point3& low = {}, double size = 1, int cells = 1) {
  const std::array<Point3, 3> axes{{{size, 0, 0}, {0, size, 0}, {0, 0, size}}};
  Facets facets;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto side = [&](const Point3& at) {
      return sheet(at, axes[(axis + 1) % 3], axes[(axis + 2) % 3], cells, cells);
    };
    facets = facets + turned(side(low)) + side(low + axes[axis]);
  }
  return facets;
}

inline Facets ball(int cells) {
  Facets facets = cube({-1, -1, -1}, 2, cells);
  for (Facet& facet : facets) {
    for (Point3& corner : facet) corner = corner / length(corner);
  }
  return facets;
}

inline Facets ring(u64 grid) {
  const Array<Float3> corners = torus_soup(grid);
  Facets facets(corners.size() / 3);
  for (std::size_t c = 0; c < corners.size(); ++c) facets[c / 3][c % 3] = {corners[c][0], corners[c][1], corners[c][2]};
  return facets;
}

/// Cuts a facet in two at a point of its first side, and leaves its neighbour whole.
inline void add_t_junction(Facets& facets, std::size_t facet, double share) {
  const auto [a, b, c] = facets[facet];
  const Point3 between = a + (b - a) * share;
  facets[facet] = {a, between, c};
  facets.push_back({between, b, c});
}

inline Mesh soup_of(const Facets& facets) {
  Mesh mesh;
  mesh.positions = make_column("position", view_of(&facets[0][0].x, 3 * facets.size(), 3));
  mesh.faces.indices = counting(mesh.vertex_count());
  return mesh;
}

inline Mesh welded(const Facets& facets, const MeshWeldOptions& options = {}) {
  Mesh mesh = soup_of(facets);
  weld_mesh(mesh, options);
  return mesh;
}

inline Point3 point_of(const Mesh& mesh, u64 vertex) { return Positions(mesh.positions.view())[vertex]; }

/// What holds of a mesh of triangles, found without the library's topology.
struct Verdict {
  explicit Verdict(const Mesh& mesh) {
    std::map<std::pair<u32, u32>, u32> apex_of_side;
    std::set<std::set<u32>> distinct_faces;
    for (u64 f = 0; f < mesh.faces.size(); ++f) {
      const std::span<const u32> face = mesh.faces.view()[f];
      for (std::size_t k = 0; k < 3; ++k) apex_of_side[{face[k], face[(k + 1) % 3]}] = face[(k + 2) % 3];
      distinct_faces.emplace(face.begin(), face.end());
      volume += dot(point_of(mesh, face[0]), cross(point_of(mesh, face[1]), point_of(mesh, face[2]))) / 6;
    }
    is_closed_manifold = apex_of_side.size() == 3 * mesh.faces.size() && distinct_faces.size() == mesh.faces.size();

    // Each walk round a vertex has to come back to its start, and there has to be only one.
    std::set<u32> walked;
    while (is_closed_manifold && !apex_of_side.empty()) {
      const auto [centre, first] = apex_of_side.begin()->first;
      u32 end = first;
      while (const auto side = apex_of_side.extract({centre, end})) end = side.mapped();
      is_closed_manifold = end == first && walked.insert(centre).second;
    }
    euler_number = static_cast<int>(walked.size()) - static_cast<int>(mesh.faces.size() / 2);
  }

  bool is_closed_manifold = false;  ///< And wound alike, with no face repeated.
  int euler_number = 0;
  double volume = 0;
};

}  // namespace meshweld::test
