// Points and directions. Every operation rounds as it is written, since the build turns fused multiply-add off.
#pragma once

#include <cmath>

#include "base/number.hpp"

namespace meshweld {

template <class T>
struct Vec3 {
  T x, y, z;

  MW_INLINE bool operator==(const Vec3& other) const { return x == other.x && y == other.y && z == other.z; }
  MW_INLINE Vec3 operator-() const { return {-x, -y, -z}; }
  MW_INLINE Vec3 operator+(const Vec3& other) const { return {x + other.x, y + other.y, z + other.z}; }
  MW_INLINE Vec3 operator-(const Vec3& other) const { return {x - other.x, y - other.y, z - other.z}; }
  MW_INLINE Vec3 operator*(T factor) const { return {x * factor, y * factor, z * factor}; }
  MW_INLINE Vec3 operator/(T divisor) const { return {x / divisor, y / divisor, z / divisor}; }
  MW_INLINE Vec3& operator+=(const Vec3& other) { return *this = *this + other; }
};

template <class To, class From>
MW_INLINE Vec3<To> vec3_cast(const Vec3<From>& v) {
  return {static_cast<To>(v.x), static_cast<To>(v.y), static_cast<To>(v.z)};
}

template <class T>
MW_INLINE T dot(const Vec3<T>& a, const Vec3<T>& b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
MW_INLINE Vec3<T> cross(const Vec3<T>& a, const Vec3<T>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
MW_INLINE T length(const Vec3<T>& v) {
  return std::sqrt(dot(v, v));
}

/// The normal that a triangle's winding gives, twice its area long.
template <class T>
MW_INLINE Vec3<T> winding_normal(const Vec3<T>& a, const Vec3<T>& b, const Vec3<T>& c) {
  return cross(b - a, c - a);
}

template <class T>
MW_INLINE bool is_finite(const Vec3<T>& p) {
  return is_finite(p.x) && is_finite(p.y) && is_finite(p.z);
}

}  // namespace meshweld
