// The size and direction of a face. A polygon counts as the fan of triangles from its first corner.
#pragma once

#include <array>
#include <span>

#include "base/point_tree.hpp"
#include "mesh/columns.hpp"

namespace meshweld {

/// Sums over faces go in blocks of a fixed size, so that they round alike for any number of threads.
inline constexpr u64 faces_in_a_sum = 1 << 14;

/// The normal that the winding of `corner(0)` to `corner(size - 1)` gives, twice the area long.
template <class Corner>
Point3 polygon_normal(std::size_t size, const Corner& corner) {
  Point3 normal{};
  for (std::size_t k = 1; k + 1 < size; ++k) normal += winding_normal(corner(0), corner(k), corner(k + 1));
  return normal;
}

inline Point3 face_normal(const Positions& positions, std::span<const u32> face) {
  if (face.size() == 3) return winding_normal(positions[face[0]], positions[face[1]], positions[face[2]]);
  return polygon_normal(face.size(), [&](std::size_t k) { return positions[face[k]]; });
}

/// Zero for a vector with no direction.
inline Point3 unit_or_zero(const Point3& vector) {
  const Point3 unit = vector / length(vector);
  return is_finite(unit) ? unit : Point3{};
}

/// Where a point lies beside the line from one point to another.
struct Projection {
  double share;  ///< 0 at the first point, and 1 at the second.
  double distance;

  MW_INLINE Projection(const Point3& point, const Point3& from, const Point3& to)
      : share(dot(point - from, to - from) / dot(to - from, to - from)),
        distance(length(point - from - (to - from) * share)) {}

  [[nodiscard]] bool is_between() const { return share > 0 && share < 1; }
};

inline double distance_to_segment(const Point3& point, const Point3& from, const Point3& to) {
  const Projection beside(point, from, to);
  return beside.is_between() ? beside.distance : std::min(length(point - from), length(point - to));
}

inline double distance_to_triangle(const Point3& point, const std::array<Point3, 3>& corners) {
  const Point3 normal = unit_or_zero(winding_normal(corners[0], corners[1], corners[2]));
  bool is_above_inside = true;
  double to_outline = AlignedBox::far;
  for (std::size_t k = 0; k < 3; ++k) {
    const Point3& next = corners[(k + 1) % 3];
    to_outline = std::min(to_outline, distance_to_segment(point, corners[k], next));
    is_above_inside = is_above_inside && dot(winding_normal(corners[k], next, point), normal) > 0;
  }
  return is_above_inside ? std::abs(dot(point - corners[0], normal)) : to_outline;
}

/// Whether a test holds at a face's corners, at the middles of its sides and at its centre.
template <class Test>
bool holds_all_over(const Positions& positions, std::span<const u32> face, const Test& test) {
  Point3 centre{};
  for (std::size_t k = 0; k < face.size(); ++k) {
    const Point3 corner = positions[face[k]];
    if (!test(corner) || !test(corner / 2 + positions[face[(k + 1) % face.size()]] / 2)) return false;
    centre += corner / static_cast<double>(face.size());
  }
  return test(centre);
}

/// The signed volume between a face and a point, given the face's normal and its first corner.
inline double cone_volume(const Point3& apex, const Point3& corner, const Point3& normal) {
  const double volume = dot(corner - apex, normal) / 6;
  return is_finite(volume) ? volume : 0;
}

/// Of the angle between two faces on one edge: 1 if they lie on each other. `run_alike` says that they pass along the
/// edge the same way, so that the answer does not depend on their winding.
inline double dihedral_cosine(const Point3& unit_normal, const Point3& other_unit_normal, bool run_alike) {
  const double cosine = dot(unit_normal, other_unit_normal);
  return run_alike ? cosine : -cosine;
}

/// Whether they lie on each other, within about three degrees.
inline bool is_fold(const Point3& unit_normal, const Point3& other_unit_normal, bool run_alike) {
  constexpr double cosine_of_fold = 0.9985;
  return dihedral_cosine(unit_normal, other_unit_normal, run_alike) > cosine_of_fold;
}

}  // namespace meshweld
