// Exact tests on triangles. They go by positions, so two corners at one position are one.
#pragma once

#include <array>

#include "base/point_tree.hpp"

namespace meshweld {

using Triangle = std::array<Point3, 3>;

/// Whether its corners are finite and not on one line.
bool has_area(const Triangle& triangle);

/// Whether two triangles that have an area cross, overlap or touch, except at a corner or an edge of both.
bool triangles_cross(const Triangle& one, const Triangle& other);

inline AlignedBox box_of(const Triangle& triangle) {
  AlignedBox box;
  for (const Point3& corner : triangle) box.add(corner);
  return box;
}

}  // namespace meshweld
