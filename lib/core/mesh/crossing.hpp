// Exact tests on triangles. They go by positions, so two corners at one position are one.
#pragma once

#include <array>

#include "base/point_tree.hpp"

namespace meshweld {

using Triangle = std::array<Point3, 3>;

/// Whether its corners are finite and not on one line.
bool has_area_exactly(const Triangle& triangle);

/// The same, but quick where it is plain.
MW_INLINE bool has_area(const Triangle& triangle) {
  constexpr double squared_sine_beyond_rounding = 1e-24;
  const Point3 side = triangle[1] - triangle[0];
  const Point3 other_side = triangle[2] - triangle[0];
  const Point3 normal = cross(side, other_side);
  return dot(normal, normal) > squared_sine_beyond_rounding * dot(side, side) * dot(other_side, other_side) ||
         has_area_exactly(triangle);
}

/// Whether two triangles that have an area cross, overlap or touch, except at a corner or an edge of both.
bool triangles_cross(const Triangle& one, const Triangle& other);

inline AlignedBox box_of(const Triangle& triangle) {
  AlignedBox box;
  for (const Point3& corner : triangle) box.add(corner);
  return box;
}

}  // namespace meshweld
