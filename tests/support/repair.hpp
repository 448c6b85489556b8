// What the tests of a repair's operations share.
#pragma once

#include <numbers>

#include "mesh/face_geometry.hpp"
#include "support/engines.hpp"
#include "support/shapes.hpp"
#include "support/solids.hpp"

namespace meshweld::test {

using testing::ElementsAre;

inline constexpr Point3 along_x{1, 0, 0};
inline constexpr Point3 along_y{0, 1, 0};
inline constexpr Point3 along_z{0, 0, 1};

/// Two unit squares side by side, the second `gap` away and with `cells` edges along the crack.
inline Facets tiles(double gap, int cells = 1) {
  return sheet({}, along_x, along_y, 1, 2) + sheet({1 + gap, 0, 0}, along_x, along_y, 1, 2 * cells);
}

inline void expect_solid(const Mesh& mesh, int euler_number, double volume) {
  const Verdict verdict(mesh);
  EXPECT_TRUE(verdict.is_closed_manifold);
  EXPECT_EQ(verdict.euler_number, euler_number);
  EXPECT_NEAR(verdict.volume, volume, 1e-3);
}

inline void expect_only_welded(const Facets& facets, const MeshWeldOptions& options) {
  const Mesh mesh = welded(facets, options);
  EXPECT_EQ(mesh.positions.data, welded(facets).positions.data);
  EXPECT_EQ(mesh.faces.indices, welded(facets).faces.indices);
}

inline double area_of(const Mesh& mesh) {
  double area = 0;
  for (u64 face = 0; face < mesh.faces.size(); ++face)
    area += length(face_normal(Positions(mesh.positions.view()), mesh.faces.view()[face])) / 2;
  return area;
}

/// The side of a prism about the z axis, facing outward.
inline Facets tube(double radius, double bottom, double top, int sides) {
  const auto at = [&](int corner, double z) {
    const double angle = 2 * std::numbers::pi * (corner % sides) / sides;
    return Point3{radius * std::cos(angle), radius * std::sin(angle), z};
  };
  Facets facets;
  for (int k = 0; k < sides; ++k) {
    facets.push_back({at(k, bottom), at(k + 1, bottom), at(k + 1, top)});
    facets.push_back({at(k, bottom), at(k + 1, top), at(k, top)});
  }
  return facets;
}

inline double area_of_polygon(double radius, int sides) {
  return sides * radius * radius * std::sin(2 * std::numbers::pi / sides) / 2;
}

/// Gives each vertex `value(vertex)`.
template <class Value>
void add_attribute(Mesh& mesh, const char* name, const Value& value) {
  std::vector<Point3> values(mesh.vertex_count());
  for (u64 vertex = 0; vertex < values.size(); ++vertex) values[vertex] = value(vertex);
  mesh.attributes.push_back(make_column(name, view_of(&values[0].x, values.size(), 3)));
}

/// A unit cube with a T-junction that stands so far off its edge.
inline Facets cube_with_slit(double width) {
  Facets facets = cube();
  add_t_junction(facets, 11, 0.5);
  facets[11][1].z += width;
  facets[12][0].z += width;
  return facets;
}

}  // namespace meshweld::test
