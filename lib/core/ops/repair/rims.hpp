// The loops of open edges of a surface that has been oriented and split, and the holes that they bound.
#pragma once

#include <vector>

#include "ops/repair/patch.hpp"
#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// Open half-edges, in the order in which a patch would run along them.
using Rim = std::vector<u32>;

/// The corner of a half-edge's own face at which a patch starts along it, and that at which it ends.
u32 start_of_side(const Surface& surface, const Adjacency& adjacency, u32 half);
u32 end_of_side(const Surface& surface, const Adjacency& adjacency, u32 half);

/// Two holes that touch at a vertex have become one rim, which passes two copies of it. This joins such copies again,
/// and returns the rims apart. It leaves out those that no patch could follow, as that of a one-sided part.
std::vector<Rim> trace_rims(Surface& surface);

HoleShape shape_of_lone_rim(Surface& surface, const Rim& rim);

struct RimGroup {
  std::vector<u32> rims;  ///< An outer one comes before its islands.
  HoleShape shape;
};

/// A flat rim takes the opposite rims that lie in its plane and inside it, as at the end of a tube with a thick wall.
/// Two other rims that run side by side, as along a wide crack, are to be joined by a band.
std::vector<RimGroup> group_rims(Surface& surface, const std::vector<Rim>& rims);

}  // namespace meshweld::repair
