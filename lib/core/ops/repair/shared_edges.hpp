// Two sheets on one edge can belong to the same fan at both its ends, as where a solid touches itself. They would still
// share the edge after every fan has got its own vertex.
#pragma once

#include "ops/repair/orient.hpp"

namespace meshweld::repair {

/// Trades the partners of such sheets, which cuts both fans in two, unless that would fold faces onto each other.
/// Returns the half-edges of one sheet for each edge that is still shared. `winding` is the one that the faces have or
/// are about to get.
std::vector<u32> trade_partners(const Surface& surface, const Adjacency& adjacency, Partners& partners,
                                const Winding& winding);

/// Gives each half-edge and its partner a new place in their middle. The adjacency is out of date afterwards.
void bisect_edges(Surface& surface, const Adjacency& adjacency, const Partners& partners, std::span<const u32> halves);

}  // namespace meshweld::repair
