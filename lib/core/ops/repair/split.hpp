#pragma once

#include "ops/repair/surface.hpp"
#include "ops/topology/shells.hpp"

namespace meshweld::repair {

/// Gives each fan of partners a place of its own, at the same position. The adjacency is out of date afterwards.
void split_sheets(Surface& surface, const Adjacency& adjacency, const Partners& partners);

}  // namespace meshweld::repair
