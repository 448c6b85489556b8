#pragma once

#include "rules/distance.hpp"

namespace meshweld::io {

/// A binary STL is 80 bytes of header, a 32-bit count, and for each facet a normal, three corners and a 16-bit word.
inline constexpr u64 stl_header_size = 80;
inline constexpr u64 stl_first_facet = 84;
inline constexpr u64 stl_facet_size = 50;

/// The normal that the winding gives, twice the area long.
template <class T>
Vec3<T> winding_normal(const Vec3<T>& a, const Vec3<T>& b, const Vec3<T>& c) {
  const Vec3<T> u{b.x - a.x, b.y - a.y, b.z - a.z};
  const Vec3<T> v{c.x - a.x, c.y - a.y, c.z - a.z};
  return {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
}

/// Whether a stored normal points clearly against the winding. A sliver's winding is noise, and does not count.
template <class T>
bool opposes_winding(const Vec3<T>& normal, const Vec3<T>& a, const Vec3<T>& b, const Vec3<T>& c) {
  const Vec3<T> n = winding_normal(a, b, c);
  const T along = n.x * normal.x + n.y * normal.y + n.z * normal.z;
  return along < 0 && along < -1e-3 * (squared_distance(a, b) + squared_distance(a, c));
}

}  // namespace meshweld::io
