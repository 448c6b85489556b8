// The signs of two determinants, exactly. Products of three differences must not overflow or underflow a double, which
// holds for all floats.
#pragma once

#include <optional>

#include "base/vec3.hpp"

namespace meshweld {

struct Point2 {
  double x, y;
};

int exact_orient2d(const Point2& a, const Point2& b, const Point2& c);
int exact_orient3d(const Vec3<double>& a, const Vec3<double>& b, const Vec3<double>& c, const Vec3<double>& d);

/// 1 if the three run anticlockwise, -1 if clockwise, and 0 if they lie on a line.
MW_INLINE int orient2d(const Point2& a, const Point2& b, const Point2& c) {
  constexpr double largest_relative_error = 4e-16;
  const double left = (b.x - a.x) * (c.y - a.y);
  const double right = (b.y - a.y) * (c.x - a.x);
  const double error = largest_relative_error * (std::abs(left) + std::abs(right));
  if (std::abs(left - right) > error) return left > right ? 1 : -1;
  return error == 0 ? 0 : exact_orient2d(a, b, c);
}

/// What `orient3d` gives, unless that takes exact arithmetic.
MW_INLINE std::optional<int> plain_orient3d(const Vec3<double>& a, const Vec3<double>& b, const Vec3<double>& c,
                                            const Vec3<double>& d) {
  constexpr double largest_relative_error = 8e-16;
  const Vec3<double> u = b - a;
  const Vec3<double> v = c - a;
  const Vec3<double> w = d - a;
  const double determinant = dot(cross(u, v), w);
  const double permanent = (std::abs(u.y * v.z) + std::abs(u.z * v.y)) * std::abs(w.x) +
                           (std::abs(u.z * v.x) + std::abs(u.x * v.z)) * std::abs(w.y) +
                           (std::abs(u.x * v.y) + std::abs(u.y * v.x)) * std::abs(w.z);
  if (std::abs(determinant) > largest_relative_error * permanent) return determinant > 0 ? 1 : -1;
  return permanent == 0 ? std::optional(0) : std::nullopt;
}

/// 1 if `d` lies in front of the triangle of the other three, -1 if behind it, and 0 if in its plane.
inline int orient3d(const Vec3<double>& a, const Vec3<double>& b, const Vec3<double>& c, const Vec3<double>& d) {
  const std::optional<int> side = plain_orient3d(a, b, c, d);
  return side ? *side : exact_orient3d(a, b, c, d);
}

}  // namespace meshweld
