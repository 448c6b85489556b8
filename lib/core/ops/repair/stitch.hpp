#pragma once

#include "ops/repair/zipper.hpp"

namespace meshweld::repair {

/// Closes the cracks and T-junctions between odd edges, and leaves the rims that it cannot close as they are.
/// Returns whether it changed anything, after which the adjacency is out of date.
bool stitch(Surface& surface, const Adjacency& adjacency, const Gaps& gaps);

}  // namespace meshweld::repair
