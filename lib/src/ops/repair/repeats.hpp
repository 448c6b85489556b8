#pragma once

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// Drops the further copies of each doubled patch, unless that leaves more edges with an odd number of faces, as it
/// would at a wall between two solids. Of two copies back to back, the one that faces outward stays. A fin that
/// stands no further than `widest_gap` from the surface goes altogether.
/// Returns whether it dropped any, after which the adjacency is out of date.
bool drop_repeats(Surface& surface, const Adjacency& adjacency, double widest_gap);

}  // namespace meshweld::repair
