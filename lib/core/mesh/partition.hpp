// Finds the crossings among triangles whose boxes tell little: long thin ones, and the many at the hub of a fan.
#pragma once

#include <span>
#include <vector>

#include "mesh/crossing.hpp"

namespace meshweld {

/// Sets the flag of each triangle for which `triangles_cross` holds with another. Flags that are set already stay so,
/// and spare it work. All have to have an area.
void mark_crossings_by_partition(std::span<const Triangle> triangles, std::span<u8> is_crossing);

}  // namespace meshweld
