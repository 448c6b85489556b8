#include "mesh/turn_normals.hpp"

#include <limits>

#include "mesh/face_geometry.hpp"

namespace meshweld {
namespace {

bool holds_vectors(const Column& column, Usage usage, u32 components) {
  const bool is_signed = with_type(column.type, []<class T>(T /*zero*/) { return std::is_signed_v<T>; });
  return usage_of(column) == usage && column.components == components && is_signed;
}

bool points_against(const Column& normals, u64 row, const Point3& winding_normal) {
  const Stream stream = stream_of(normals.view());
  return dot(Point3{stream.number(row, 0), stream.number(row, 1), stream.number(row, 2)}, winding_normal) < 0;
}

/// Negates the components from `first_component` on. Zeros stay positive.
void negate_rows(Column& column, const std::vector<u32>& rows, u32 first_component = 0) {
  with_type(column.type, [&]<class T>(T /*zero*/) {
    const std::span<T> values = column.values<T>();
    for (const u64 row : rows) {
      for (T& value : values.subspan(row * column.components + first_component, column.components - first_component)) {
        const bool has_opposite = std::is_floating_point_v<T> || value != std::numeric_limits<T>::lowest();
        value = has_opposite ? static_cast<T>(T{} - value) : std::numeric_limits<T>::max();
      }
    }
  });
}

class NormalTurner {
 public:
  NormalTurner(Mesh& mesh, const std::vector<bool>& is_turned)
      : mesh_(mesh),
        faces_(mesh.faces.view()),
        positions_(mesh.positions.view()),
        turned_(parallel_select(is_turned.size(), [&](u32 face) { return is_turned[face]; })) {}

  void turn_on_faces(Column& normals) const {
    std::vector<u32> rows = turned_;
    std::erase_if(rows, [&](u32 face) { return !points_against(normals, face, normal_of(face)); });
    negate_rows(normals, rows);
  }

  /// A value that corners share may be in use elsewhere, so it is copied first.
  void turn_on_corners(CornerColumn& normals) const {
    std::vector<u32> corners;
    for (const u32 face : turned_) {
      for (u64 c = faces_.start(face); c < faces_.start(face + 1); ++c) {
        if (normals.row(c) != no_index && points_against(normals.values, normals.row(c), normal_of(face)))
          corners.push_back(static_cast<u32>(c));
      }
    }
    if (normals.indices.empty()) return negate_rows(normals.values, corners);
    Array<u32> rows = counting(normals.values.rows());
    std::vector<u32> copies;
    for (const u32 corner : corners) {
      copies.push_back(static_cast<u32>(rows.size()));
      rows.push_back(std::exchange(normals.indices[corner], copies.back()));
    }
    normals.values = take_rows(normals.values, rows);
    negate_rows(normals.values, copies);
  }

  /// A vertex goes by all the faces around it.
  void turn_on_vertices(Column& normals) const {
    std::vector<bool> is_touched(mesh_.vertex_count(), false);
    for (const u32 face : turned_) {
      for (const u32 vertex : faces_[face]) is_touched[vertex] = true;
    }
    std::vector<Point3> sums(mesh_.vertex_count(), Point3{});
    for (u64 face = 0; face < faces_.size(); ++face) {
      for (const u32 vertex : faces_[face]) {
        if (is_touched[vertex]) sums[vertex] += normal_of(face);
      }
    }
    const std::vector<u32> rows =
        parallel_select(sums.size(), [&](u32 v) { return points_against(normals, v, sums[v]); });
    negate_rows(normals, rows);
    for (Column& column : mesh_.attributes) {
      constexpr u32 handedness = 3;
      if (holds_vectors(column, Usage::tangent, 4)) negate_rows(column, rows, handedness);
      if (holds_vectors(column, Usage::morph_offset, 3) && column.name.ends_with("normal")) negate_rows(column, rows);
    }
  }

 private:
  [[nodiscard]] Point3 normal_of(u64 face) const { return face_normal(positions_, faces_[face]); }

  Mesh& mesh_;
  FaceView faces_;
  Positions positions_;
  std::vector<u32> turned_;
};

}  // namespace

void turn_normals(Mesh& mesh, const std::vector<bool>& is_turned) {
  const NormalTurner turner(mesh, is_turned);
  for (Column& column : mesh.faces.attributes) {
    if (holds_vectors(column, Usage::normal, 3)) turner.turn_on_faces(column);
  }
  for (CornerColumn& column : mesh.faces.corner_attributes) {
    if (holds_vectors(column.values, Usage::normal, 3)) turner.turn_on_corners(column);
  }
  Column* normals = find_column(mesh.attributes, Usage::normal);
  if (normals != nullptr && holds_vectors(*normals, Usage::normal, 3)) turner.turn_on_vertices(*normals);
}

}  // namespace meshweld
