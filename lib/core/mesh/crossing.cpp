// Most pairs are neighbours, which a line parts when they are seen along an axis. Otherwise two triangles meet if and
// only if a side of one meets the other; where they share a corner, only the sides opposite to it count.
#include "mesh/crossing.hpp"

#include <algorithm>

#include "base/predicates.hpp"

namespace meshweld {
namespace {

MW_INLINE Point2 seen_along(int axis, const Point3& point) {
  if (axis == 0) return {point.y, point.z};
  return axis == 1 ? Point2{point.z, point.x} : Point2{point.x, point.y};
}

MW_INLINE int turn_along(int axis, const Triangle& corners) {
  return orient2d(seen_along(axis, corners[0]), seen_along(axis, corners[1]), seen_along(axis, corners[2]));
}

/// A triangle as it is seen along an axis that leaves it an area. No two of its points hide each other.
class Shadow {
 public:
  MW_INLINE explicit Shadow(const Triangle& triangle)
      : axis_(largest_axis(winding_normal(triangle[0], triangle[1], triangle[2]))) {
    turn_ = turn_along(axis_, triangle);
    for (int tries = 1; tries < 3 && turn_ == 0; ++tries) {
      axis_ = (axis_ + 1) % 3;
      turn_ = turn_along(axis_, triangle);
    }
    for (std::size_t k = 0; k < 3; ++k) corners_[k] = seen_along(axis_, triangle[k]);
  }

  [[nodiscard]] bool has_area() const { return turn_ != 0; }

  /// 1 if a point is on the triangle's side of the line from one corner to the next, -1 if beyond it, and 0 if on it.
  [[nodiscard]] MW_INLINE int side_of(const Point3& point, std::size_t corner) const {
    return turn_ * orient2d(corners_[corner], corners_[(corner + 1) % 3], seen_along(axis_, point));
  }

  [[nodiscard]] MW_INLINE bool has_beyond(std::size_t corner, const Point3& a, const Point3& b) const {
    return side_of(a, corner) < 0 && side_of(b, corner) < 0;
  }

  /// By the separating axis theorem.
  [[nodiscard]] bool meets_segment(const Point3& from, const Point3& to) const {
    if (has_beyond(0, from, to) || has_beyond(1, from, to) || has_beyond(2, from, to)) return false;
    int sides = 0;
    for (const Point2& corner : corners_) sides += orient2d(seen_along(axis_, from), seen_along(axis_, to), corner);
    return std::abs(sides) != 3;
  }

 private:
  int axis_;
  int turn_ = 0;
  std::array<Point2, 3> corners_{};
};

int side_of_plane(const Triangle& triangle, const Point3& point) {
  return orient3d(triangle[0], triangle[1], triangle[2], point);
}

bool segment_meets(const Point3& from, const Point3& to, const Triangle& triangle) {
  const int side_of_start = side_of_plane(triangle, from);
  if (side_of_start == side_of_plane(triangle, to))
    return side_of_start == 0 && Shadow(triangle).meets_segment(from, to);
  bool passes_left = false;
  bool passes_right = false;
  for (std::size_t k = 0; k < 3; ++k) {
    const int side = orient3d(from, to, triangle[k], triangle[(k + 1) % 3]);
    passes_left = passes_left || side > 0;
    passes_right = passes_right || side < 0;
  }
  return !(passes_left && passes_right);
}

bool lies_off_plane(const Triangle& triangle, const Triangle& plane) {
  const int side = side_of_plane(plane, triangle[0]);
  return side != 0 && side == side_of_plane(plane, triangle[1]) && side == side_of_plane(plane, triangle[2]);
}

bool meet_without_shared_corner(const Triangle& one, const Triangle& other) {
  const Shadow shadow(one);
  for (std::size_t k = 0; k < 3; ++k) {
    if (shadow.has_beyond(k, other[0], other[1]) && shadow.side_of(other[2], k) < 0) return false;
  }
  if (lies_off_plane(one, other) || lies_off_plane(other, one)) return false;
  for (std::size_t k = 0; k < 3; ++k) {
    const std::size_t next = (k + 1) % 3;
    if (segment_meets(one[k], one[next], other) || segment_meets(other[k], other[next], one)) return true;
  }
  return false;
}

/// Both start at the corner that they share.
bool meet_beyond_shared_corner(const Triangle& one, const Triangle& other) {
  const auto has_outside_its_angle = [](const Triangle& angle, const Triangle& beside) {
    const Shadow shadow(angle);
    return shadow.has_beyond(0, beside[1], beside[2]) || shadow.has_beyond(2, beside[1], beside[2]);
  };
  if (has_outside_its_angle(one, other) || has_outside_its_angle(other, one)) return false;
  return segment_meets(one[1], one[2], other) || segment_meets(other[1], other[2], one);
}

Triangle starting_at(std::size_t corner, const Triangle& triangle) {
  return {triangle[corner], triangle[(corner + 1) % 3], triangle[(corner + 2) % 3]};
}

}  // namespace

bool has_area_exactly(const Triangle& triangle) {
  return is_finite(triangle[0]) && is_finite(triangle[1]) && is_finite(triangle[2]) && Shadow(triangle).has_area();
}

bool triangles_cross(const Triangle& one, const Triangle& other) {
  std::size_t shared = 0;
  std::size_t sum_in_one = 0;  // Of the numbers of the shared corners.
  std::size_t sum_in_other = 0;
  for (std::size_t a = 0; a < 3; ++a) {
    for (std::size_t b = 0; b < 3; ++b) {
      if (one[a] != other[b]) continue;
      ++shared;
      sum_in_one += a;
      sum_in_other += b;
    }
  }
  if (shared == 0) return meet_without_shared_corner(one, other);
  if (shared == 1) return meet_beyond_shared_corner(starting_at(sum_in_one, one), starting_at(sum_in_other, other));
  if (shared > 2) return true;
  const Point3& other_apex = other[3 - sum_in_other];
  const std::size_t start_of_edge = (4 - sum_in_one) % 3;
  return Shadow(one).side_of(other_apex, start_of_edge) > 0 && side_of_plane(one, other_apex) == 0;
}

}  // namespace meshweld
