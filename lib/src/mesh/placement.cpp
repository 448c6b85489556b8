#include "mesh/placement.hpp"

#include <cmath>

#include "mesh/columns.hpp"

namespace meshweld {

Placement Placement::operator*(const Placement& inner) const {
  Placement out;
  for (int r = 0; r < 3; ++r) {
    for (int c = 0; c < 4; ++c) {
      out.rows[r][c] = rows[r][0] * inner.rows[0][c] + rows[r][1] * inner.rows[1][c] + rows[r][2] * inner.rows[2][c] +
                       (c == 3 ? rows[r][3] : 0);
    }
  }
  return out;
}

void place(Mesh& mesh, const Placement& placement) {
  if (placement == Placement{}) return;
  const auto& m = placement.rows;
  mesh.positions = reshape_items(mesh.positions, Scalar::float64);
  parallel_for(mesh.vertex_count(), [&, all = mesh.positions.values<double>().data()](u64 v) {
    double* p = all + 3 * v;
    const std::array old{p[0], p[1], p[2]};
    for (int r = 0; r < 3; ++r) p[r] = m[r][0] * old[0] + m[r][1] * old[1] + m[r][2] * old[2] + m[r][3];
  });

  std::array<std::array<double, 3>, 3> cofactors{};
  for (int r = 0; r < 3; ++r) {
    for (int c = 0; c < 3; ++c) {
      cofactors[r][c] = m[(r + 1) % 3][(c + 1) % 3] * m[(r + 2) % 3][(c + 2) % 3] -
                        m[(r + 1) % 3][(c + 2) % 3] * m[(r + 2) % 3][(c + 1) % 3];
    }
  }
  const bool mirrored = m[0][0] * cofactors[0][0] + m[0][1] * cofactors[0][1] + m[0][2] * cofactors[0][2] < 0;
  if (Column* normals = find_column(mesh.attributes, Usage::normal);
      normals != nullptr && normals->components == 3 && normals->type == Scalar::float32) {
    parallel_for(normals->rows(), [&, all = normals->values<float>().data()](u64 v) {
      float* n = all + 3 * v;
      std::array<double, 3> turned{};
      for (int r = 0; r < 3; ++r) turned[r] = cofactors[r][0] * n[0] + cofactors[r][1] * n[1] + cofactors[r][2] * n[2];
      const double length = std::sqrt(turned[0] * turned[0] + turned[1] * turned[1] + turned[2] * turned[2]);
      for (int r = 0; r < 3 && length > 0 && is_finite(length); ++r)
        n[r] = static_cast<float>(turned[r] / (mirrored ? -length : length));
    });
  }
  const FaceView faces = mesh.faces.view();
  for (u64 f = 0; mirrored && f < faces.size(); ++f) {
    std::reverse(mesh.faces.indices.data() + faces.start(f) + 1, mesh.faces.indices.data() + faces.start(f + 1));
  }
}

}  // namespace meshweld
