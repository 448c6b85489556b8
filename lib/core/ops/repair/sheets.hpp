// Which faces continue each other across an edge that has more than two.
#pragma once

#include "ops/repair/surface.hpp"
#include "ops/topology/shells.hpp"

namespace meshweld::repair {

/// Partners across every edge. Where there is a choice, two faces that shared their vertices in the input stay
/// together, and the rest are paired so that each pair has a solid between its faces.
Partners pair_sheets(const Surface& surface, const Adjacency& adjacency);

}  // namespace meshweld::repair
