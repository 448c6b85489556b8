// Triangulates a simple polygon in O(n log n): a plane sweep cuts it into monotone pieces, and each of those is cut in
// one pass. See de Berg, Cheong, van Kreveld and Overmars, "Computational Geometry", chapter 3.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "platform/portable.hpp"

namespace meshweld {

/// Takes x and y of an anticlockwise outline, and returns three corner numbers for each triangle. Returns nothing if
/// the triangles would overlap, as they may where the outline crosses or touches itself.
std::vector<u64> cut_simple_polygon(std::span<const std::array<double, 3>> corners);

}  // namespace meshweld
