#pragma once

#include "mesh/columns.hpp"
#include "meshweld/io.hpp"
#include "support/shapes.hpp"

namespace meshweld::bench {

struct SoupKind {
  float jitter = 0;
  bool scattered = false;
  bool t_junctions = false;
};

/// Cuts one triangle in twenty in two, at the middle of a side.
inline void add_t_junctions(Array<test::Float3>& soup) {
  constexpr u64 corners_between_cuts = 60;
  for (u64 first = 0, end = soup.size(); first < end; first += corners_between_cuts) {
    test::Float3 middle{};
    for (u64 axis = 0; axis < 3; ++axis) middle[axis] = (soup[first][axis] + soup[first + 1][axis]) / 2;
    const std::array second_half{middle, soup[first + 1], soup[first + 2]};
    soup.insert(soup.end(), second_half.begin(), second_half.end());
    soup[first + 1] = middle;
  }
}

/// Writes the torus as a soup. An OBJ gets six decimals, as most exporters give.
inline void write_soup(const std::filesystem::path& path, u64 grid, const SoupKind& kind = {}) {
  Array<test::Float3> soup = test::torus_soup(grid, kind.scattered, kind.jitter);
  if (kind.t_junctions) add_t_junctions(soup);
  Mesh mesh;
  mesh.positions = make_column("position", test::view_of_rows(soup));
  mesh.faces.indices = counting(mesh.vertex_count());
  if (path.extension() == ".obj") {
    mesh.positions = reshape_items(mesh.positions, Scalar::float64);
    for (double& x : mesh.positions.values<double>()) x = std::nearbyint(x * 1e6) / 1e6;
  }
  write_mesh(std::move(mesh), path);
}

}  // namespace meshweld::bench
