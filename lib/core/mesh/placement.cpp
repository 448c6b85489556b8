#include "mesh/placement.hpp"

#include <algorithm>

#include "base/vec3.hpp"
#include "mesh/columns.hpp"

namespace meshweld {
namespace {

/// A placement, ready to be applied to each kind of vector.
class AffineMap {
 public:
  explicit AffineMap(const Placement& placement) {
    for (std::size_t r = 0; r < 3; ++r) linear_[r] = {placement.rows[r][0], placement.rows[r][1], placement.rows[r][2]};
    shift_ = {placement.rows[0][3], placement.rows[1][3], placement.rows[2][3]};
    cofactors_ = {cross(linear_[1], linear_[2]), cross(linear_[2], linear_[0]), cross(linear_[0], linear_[1])};
    mirrors_ = dot(linear_[0], cofactors_[0]) < 0;
  }

  [[nodiscard]] bool mirrors() const { return mirrors_; }
  [[nodiscard]] Vec3<double> point(const Vec3<double>& p) const { return times(linear_, p) + shift_; }
  [[nodiscard]] Vec3<double> tangent(const Vec3<double>& t) const { return times(linear_, t); }
  /// By the inverse transpose, up to a positive factor.
  [[nodiscard]] Vec3<double> normal(const Vec3<double>& n) const {
    return mirrors_ ? -times(cofactors_, n) : times(cofactors_, n);
  }

 private:
  using Rows = std::array<Vec3<double>, 3>;

  static Vec3<double> times(const Rows& rows, const Vec3<double>& v) {
    return {dot(rows[0], v), dot(rows[1], v), dot(rows[2], v)};
  }

  Rows linear_{};
  Rows cofactors_{};
  Vec3<double> shift_{};
  bool mirrors_ = false;
};

template <class T>
Vec3<double> vector_at(const T* numbers) {
  return {numbers[0], numbers[1], numbers[2]};
}

template <class T>
void set_vector_at(T* numbers, const Vec3<double>& v) {
  numbers[0] = static_cast<T>(v.x);
  numbers[1] = static_cast<T>(v.y);
  numbers[2] = static_cast<T>(v.z);
}

/// One without a direction leaves the old numbers.
void set_direction_at(float* numbers, const Vec3<double>& v) {
  const double size = length(v);
  if (size > 0 && is_finite(size)) set_vector_at(numbers, v / size);
}

/// Null unless the mesh has such a column of floats, with three components or up to `most`.
Column* find_directions(Mesh& mesh, Usage usage, u32 most) {
  Column* column = find_column(mesh.attributes, usage);
  const bool fits =
      column != nullptr && column->type == Scalar::float32 && column->components >= 3 && column->components <= most;
  return fits ? column : nullptr;
}

template <class MapOf>
void move_vertices(Mesh& mesh, const MapOf& map_of) {
  mesh.positions = reshape_items(mesh.positions, Scalar::float64);
  Column* normal_column = find_directions(mesh, Usage::normal, 3);
  Column* tangent_column = find_directions(mesh, Usage::tangent, 4);
  double* positions = mesh.positions.values<double>().data();
  float* normals = normal_column != nullptr ? normal_column->values<float>().data() : nullptr;
  float* tangents = tangent_column != nullptr ? tangent_column->values<float>().data() : nullptr;
  parallel_for(mesh.vertex_count(), [&](u64 v) {
    const AffineMap& map = map_of(v);
    set_vector_at(positions + 3 * v, map.point(vector_at(positions + 3 * v)));
    if (normals != nullptr) set_direction_at(normals + 3 * v, map.normal(vector_at(normals + 3 * v)));
    if (tangents == nullptr) return;
    float* tangent = tangents + tangent_column->components * v;
    set_direction_at(tangent, map.tangent(vector_at(tangent)));
    if (tangent_column->components == 4 && map.mirrors()) tangent[3] = -tangent[3];  // The handedness.
  });
}

template <class IsMirrored>
void turn_mirrored_faces(Mesh& mesh, const IsMirrored& is_mirrored) {
  const FaceView faces = mesh.faces.view();
  std::vector<u32*> index_lists{mesh.faces.indices.data()};
  for (CornerColumn& column : mesh.faces.corner_attributes) {
    if (column.indices.empty()) column.indices = counting(faces.indices.size());
    index_lists.push_back(column.indices.data());
  }
  for (u64 f = 0; f < faces.size(); ++f) {
    if (faces[f].empty() || !is_mirrored(faces[f][0])) continue;
    for (u32* indices : index_lists) std::reverse(indices + faces.start(f) + 1, indices + faces.start(f + 1));
  }
}

}  // namespace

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

Vec3<double> Placement::moved(const Vec3<double>& point) const { return AffineMap(*this).point(point); }

double Placement::volume_factor() const {
  return std::abs(dot(vector_at(rows[0].data()), cross(vector_at(rows[1].data()), vector_at(rows[2].data()))));
}

/// Gershgorin's bound on the largest eigenvalue of the matrix of the products of the axes.
double Placement::stretch() const {
  const auto axis = [&](int c) { return Vec3<double>{rows[0][c], rows[1][c], rows[2][c]}; };
  double largest = 0;
  for (int a = 0; a < 3; ++a) {
    const double sum =
        std::abs(dot(axis(a), axis(0))) + std::abs(dot(axis(a), axis(1))) + std::abs(dot(axis(a), axis(2)));
    largest = std::max(largest, sum);
  }
  return std::sqrt(largest);
}

void place(Mesh& mesh, const Placement& placement) {
  if (placement == Placement{}) return;
  const AffineMap map(placement);
  move_vertices(mesh, [&](u64 /*vertex*/) -> const AffineMap& { return map; });
  if (map.mirrors()) turn_mirrored_faces(mesh, [](u64 /*vertex*/) { return true; });
}

void place_each_vertex(Mesh& mesh, const std::function<Placement(u64 vertex)>& placement_of) {
  Array<u8> mirrored(mesh.vertex_count());
  move_vertices(mesh, [&](u64 vertex) {
    const AffineMap map(placement_of(vertex));
    mirrored[vertex] = map.mirrors() ? 1 : 0;
    return map;
  });
  turn_mirrored_faces(mesh, [&](u64 vertex) { return mirrored[vertex] != 0; });
}

}  // namespace meshweld
