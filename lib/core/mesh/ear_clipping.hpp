// Triangulates a polygon by ear clipping (Meisters, "Polygons have ears", 1975). The ear with the shortest diagonal
// goes first. An outline that has no ear, as one that crosses itself, loses the corner that comes nearest to being one.
#pragma once

#include <span>
#include <vector>

#include "base/point_tree.hpp"

namespace meshweld {

/// Whether an anticlockwise outline in the plane z = 0 turns left at `corner`, by more than rounding could explain.
bool is_clearly_convex(const Point3& previous, const Point3& corner, const Point3& next);

/// Appends the n - 2 triangles of such an outline, as corner numbers that count from `base`. Whatever its shape, each
/// side belongs to one triangle and each diagonal to two.
void clip_ears(std::span<const Point3> outline, u64 base, std::vector<u64>& triangles);

}  // namespace meshweld
