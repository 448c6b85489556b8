#pragma once

#include "rules/distance.hpp"

namespace meshweld::io {

/// A binary STL is 80 bytes of header, a 32-bit count, and for each facet a normal, three corners and a 16-bit word.
inline constexpr u64 stl_header_size = 80;
inline constexpr u64 stl_first_facet = 84;
inline constexpr u64 stl_facet_size = 50;

/// Whether a stored normal points clearly against the winding. A sliver's winding is noise, and does not count.
template <class T>
bool opposes_winding(const Vec3<T>& normal, const Vec3<T>& a, const Vec3<T>& b, const Vec3<T>& c) {
  const T along = dot(winding_normal(a, b, c), normal);
  return along < 0 && along < -1e-3 * (squared_distance(a, b) + squared_distance(a, c));
}

}  // namespace meshweld::io
