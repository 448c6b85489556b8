#pragma once

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// The quick way for plain T-junctions: an open edge, and a path of open edges that runs back along it, within `noise`.
/// Returns whether it cut any, after which the adjacency is out of date.
bool cut_straight_junctions(Surface& surface, const Adjacency& adjacency, std::span<const u32> odd_edges, double noise);

}  // namespace meshweld::repair
