#include "mesh/patch_normals.hpp"

#include <map>

#include "mesh/attributes.hpp"
#include "mesh/face_geometry.hpp"

namespace meshweld {
namespace {

bool holds_directions(const Column& column, Usage usage) {
  return usage_of(column) == usage && !column.is_list() && column.components >= 3;
}

bool points_far_from(const Column& normals, u64 row, const Point3& direction) {
  constexpr double cosine_of_crease = 0.7;  // About 45 degrees.
  return direction != Point3{} && dot(unit_or_zero(vector_in(normals, row)), direction) < cosine_of_crease;
}

/// The vector keeps its length, which is the scale of normals in integers.
void point_along(Column& column, u64 row, const Point3& direction) {
  const Point3 vector = direction * length(vector_in(column, row));
  if (!is_finite(vector)) return;
  with_type(column.type, [&]<class T>(T /*zero*/) {
    for (int axis = 0; axis < 3; ++axis)
      column.values<T>()[row * column.components + axis] = rounded_to<T>(coordinate(vector, axis) + 0.0);
  });
}

/// For some rows of a column, the sums of the normals of the added faces that they do not fit.
using Misfits = std::map<u32, Point3>;

class PatchNormals {
 public:
  PatchNormals(Mesh& mesh, std::span<const u32> added_faces) : mesh_(mesh), added_(added_faces) {
    const Positions positions(mesh.positions.view());
    for (const u32 face : added_) directions_.push_back(unit_or_zero(face_normal(positions, mesh.faces.view()[face])));
  }

  void fit_on_faces(Column& normals) const {
    for (std::size_t k = 0; k < added_.size(); ++k) point_along(normals, added_[k], directions_[k]);
  }

  void fit_on_corners(CornerColumn& normals) const {
    if (normals.indices.empty()) {
      return for_each_corner([&](u64 corner, const Point3& direction) {
        if (points_far_from(normals.values, corner, direction)) point_along(normals.values, corner, direction);
      });
    }
    Array<u32> rows = counting(normals.values.rows());
    const Misfits copies = copy_misfits(normals.values, normals.indices, rows);
    normals.values = take_rows(normals.values, rows);
    for (const auto& [row, sum] : copies) point_along(normals.values, row, unit_or_zero(sum));
  }

  void fit_on_vertices(const Column& normals) const {
    Array<u32> rows = counting(mesh_.vertex_count());
    const Misfits copies = copy_misfits(normals, mesh_.faces.indices, rows);
    mesh_.positions = take_rows(mesh_.positions, rows);
    for (Column& column : mesh_.attributes) {
      column = take_rows(column, rows);
      for (const auto& [vertex, sum] : copies) {
        if (holds_directions(column, Usage::normal)) point_along(column, vertex, unit_or_zero(sum));
        if (holds_directions(column, Usage::tangent))
          point_along(column, vertex, at_right_angles(vector_in(column, vertex), unit_or_zero(sum)));
      }
    }
  }

 private:
  static Point3 at_right_angles(const Point3& tangent, const Point3& normal) {
    const Point3 other_axis = std::abs(normal.x) < 0.5 ? Point3{1, 0, 0} : Point3{0, 1, 0};
    const Point3 projected = unit_or_zero(cross(cross(normal, tangent), normal));
    return projected != Point3{} ? projected : unit_or_zero(cross(normal, other_axis));
  }

  template <class Use>
  void for_each_corner(const Use& use) const {
    const FaceView faces = mesh_.faces.view();
    for (std::size_t k = 0; k < added_.size(); ++k) {
      for (u64 corner = faces.start(added_[k]); corner < faces.start(added_[k] + 1); ++corner)
        use(corner, directions_[k]);
    }
  }

  /// Sends the corners whose normals do not fit to new rows, and appends to `rows` what each is a copy of. Corners
  /// share one if their faces point about the same way.
  Misfits copy_misfits(const Column& normals, Array<u32>& row_of_corner, Array<u32>& rows) const {
    constexpr double cosine_of_same_way = 0.7;
    Misfits copies;
    std::map<u32, u32> latest_copy;
    for_each_corner([&](u64 corner, const Point3& direction) {
      u32& row = row_of_corner[corner];
      if (row == no_index || !points_far_from(normals, row, direction)) return;
      const auto [copy, is_first] = latest_copy.try_emplace(row, no_index);
      if (is_first || dot(unit_or_zero(copies[copy->second]), direction) < cosine_of_same_way) {
        copy->second = static_cast<u32>(rows.size());
        rows.push_back(row);
      }
      row = copy->second;
      copies[row] += direction;
    });
    return copies;
  }

  Mesh& mesh_;
  std::span<const u32> added_;
  std::vector<Point3> directions_;
};

}  // namespace

void fit_normals_to_patches(Mesh& mesh, std::span<const u32> added_faces, bool may_add_vertices) {
  if (added_faces.empty()) return;
  const PatchNormals patches(mesh, added_faces);
  for (Column& column : mesh.faces.attributes) {
    if (holds_directions(column, Usage::normal)) patches.fit_on_faces(column);
  }
  for (CornerColumn& column : mesh.faces.corner_attributes) {
    if (holds_directions(column.values, Usage::normal)) patches.fit_on_corners(column);
  }
  const Column* normals = find_column(mesh.attributes, Usage::normal);
  if (may_add_vertices && normals != nullptr && holds_directions(*normals, Usage::normal))
    patches.fit_on_vertices(*normals);
}

}  // namespace meshweld
