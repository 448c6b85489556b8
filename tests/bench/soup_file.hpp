#pragma once

#include "mesh/columns.hpp"
#include "meshweld/io.hpp"
#include "support/shapes.hpp"

namespace meshweld::bench {

/// An OBJ gets six decimals, as most exporters give.
inline void write_soup(const std::filesystem::path& path, const Array<test::Float3>& soup) {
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
