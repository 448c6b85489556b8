// The rule for normals: which way a face points, what each corner weighs, and where faces are smooth.
// The weights are those of Thürmer and Wüthrich, "Computing vertex normals from polygonal facets" (1998).
#pragma once

#include <array>
#include <numbers>

#include "rules/corners.hpp"
#include "rules/key.hpp"

namespace meshweld {

using Normal = Vec3<float>;

/// An edge with more faces than this is a crease.
inline constexpr u32 most_faces_on_smooth_edge = 32;

/// A triangle that is about this many times as long as it is high is a needle. Rounding may have decided where it
/// points, so its corners weigh little.
inline constexpr double needle_aspect = 1e4;
inline constexpr float needle_weight = 0x1p-10F;

/// For 0 to 1, to about 1e-7. A fixed polynomial (Abramowitz and Stegun, 4.4.49), because maths libraries differ.
MW_INLINE float arc_tangent(float x) {
  const float square = x * x;
  float series = 0.0028662257F;
  series = series * square - 0.0161657367F;
  series = series * square + 0.0429096138F;
  series = series * square - 0.0752896400F;
  series = series * square + 0.1065626393F;
  series = series * square - 0.1420889944F;
  series = series * square + 0.1999355085F;
  series = series * square - 0.3333314528F;
  return x + x * square * series;
}

/// From 0 to pi. It has no branch, so that a compiler can do the corners of a triangle at once.
MW_INLINE float arc_cotangent(float x) {
  constexpr float right_angle = std::numbers::pi_v<float> / 2;
  const float size = fabsf(x);
  const float inverse = 1 / size;
  const float least = arc_tangent(size < inverse ? size : inverse);
  const auto is_steep = static_cast<float>(size < inverse);
  const auto is_obtuse = static_cast<float>(x < 0);
  const float acute = is_steep * right_angle + (1 - 2 * is_steep) * least;
  return is_obtuse * 2 * right_angle + (1 - 2 * is_obtuse) * acute;
}

/// From 0 to 2 pi, given its sine and cosine times any one factor. 0 if they give none.
MW_INLINE float angle_of(double sine, double cosine) {
  const float convex = arc_cotangent(static_cast<float>(cosine / fabs(sine)));
  if (!is_finite(convex)) return 0;
  return sine < 0 ? 2 * std::numbers::pi_v<float> - convex : convex;
}

/// Zero for a vector with no direction. It has no -0.
MW_INLINE Normal to_normal(const Vec3<double>& vector, double size) {
  if (!is_finite(size) || !is_finite(1 / size)) return {};
  return vec3_cast<float>(vector * (1 / size)) + Normal{};
}

template <class T>
MW_INLINE Normal measure_triangle(const Points<T>& points, const u32* vertices, float* angles) {
  const Vec3<double> a = vec3_cast<double>(points[vertices[0]]);
  const Vec3<double> b = vec3_cast<double>(points[vertices[1]]);
  const Vec3<double> c = vec3_cast<double>(points[vertices[2]]);
  const Vec3<double> normal = winding_normal(a, b, c);
  const double twice_area = length(normal);
  const Vec3<double> dots{dot(b - a, c - a), dot(c - b, a - b), dot(a - c, b - c)};
  if (!is_finite(dots.x + dots.y + dots.z)) return {};
  const Vec3<float> cotangent = vec3_cast<float>(dots * (1 / twice_area));
  std::array<float, 4> lanes{cotangent.x, cotangent.y, cotangent.z, 1};
#ifndef __CUDACC__
#pragma GCC unroll 1  // Unrolled, it would not be vectorised.
#endif
  for (float& lane : lanes) lane = arc_cotangent(lane);
  const bool is_needle = dots.x + dots.y + dots.z > needle_aspect * twice_area;
  for (int k = 0; k < 3; ++k) angles[k] = lanes[k] * (is_needle ? needle_weight : 1);
  return to_normal(normal, twice_area);
}

/// Stores the angle at each corner, and returns the face's normal, which is zero if it has no area.
template <class T>
MW_INLINE Normal measure_face(const Points<T>& points, const u32* vertices, u32 size, float* angles) {
  if (size == 3) return measure_triangle(points, vertices, angles);
  const auto point = [&](u32 corner) { return vec3_cast<double>(points[vertices[corner]]); };
  Vec3<double> sum{};
  for (u32 k = 1; k + 1 < size; ++k) sum += winding_normal(point(0), point(k), point(k + 1));
  const Normal normal = to_normal(sum, length(sum));
  for (u32 k = 0; k < size; ++k) {
    const Vec3<double> onward = point(k + 1 == size ? 0 : k + 1) - point(k);
    const Vec3<double> back = point(k == 0 ? size - 1 : k - 1) - point(k);
    angles[k] = angle_of(dot(cross(onward, back), vec3_cast<double>(normal)), dot(onward, back));
  }
  return normal;
}

/// A sum of weighted normals. It is in fixed point, so that the order of its terms makes no difference.
struct NormalSum {
  std::array<u64, 3> parts;

  MW_INLINE static NormalSum term(const Normal& normal, float angle) {
    constexpr float steps_in_one = 0x1p40F;
    const Normal scaled = normal * (angle * steps_in_one);
    return {{static_cast<u64>(static_cast<i64>(scaled.x)), static_cast<u64>(static_cast<i64>(scaled.y)),
             static_cast<u64>(static_cast<i64>(scaled.z))}};
  }

  MW_INLINE void add(const NormalSum& other) {
    for (int c = 0; c < 3; ++c) parts[c] += other.parts[c];
  }
  MW_INLINE void add_atomically(const NormalSum& other) {
    for (int c = 0; c < 3; ++c) atomic_add(parts[c], other.parts[c]);
  }

  [[nodiscard]] MW_INLINE Vec3<double> vector() const {
    return vec3_cast<double>(
        Vec3<i64>{static_cast<i64>(parts[0]), static_cast<i64>(parts[1]), static_cast<i64>(parts[2])});
  }
};

/// Faces that have been measured. A fan is a set of corners at one position that smooth edges connect.
struct Shading {
  Corners corners;
  const u32* clusters;  ///< Null makes each vertex its own.
  const u32* groups;    ///< May be null.
  const Normal* face_normals;
  const float* angles;
  float limit;  ///< The squared distance between the normals at a crease.

  [[nodiscard]] MW_INLINE u32 cluster_at(u32 corner) const {
    return clusters != nullptr ? clusters[corners.vertices[corner]] : corners.vertices[corner];
  }
  [[nodiscard]] MW_INLINE bool has_area(u32 face) const { return !(face_normals[face] == Normal{}); }

  /// For two faces that run along one edge in opposite directions.
  [[nodiscard]] MW_INLINE bool are_smooth(u32 face, u32 other) const {
    if (groups != nullptr && (groups[face] != groups[other] || groups[face] == 0)) return false;
    const Normal step = face_normals[face] - face_normals[other];
    return dot(step, step) < limit;
  }

  [[nodiscard]] MW_INLINE NormalSum term(u32 corner, u32 face) const {
    return NormalSum::term(face_normals[face], angles[corner]);
  }

  /// A fan of one corner has just its face's normal, and so has one whose terms cancel.
  [[nodiscard]] MW_INLINE Normal normal_of_fan(const NormalSum& sum, u32 first_corner) const {
    const u32 face = corners.face_of(first_corner);
    const Vec3<double> total = sum.vector();
    if (total == term(first_corner, face).vector() || total == Vec3<double>{}) return face_normals[face];
    return to_normal(total, length(total));
  }
};

}  // namespace meshweld
