// Cuts many edges at once, where no cut needs a check against the others.
#pragma once

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

struct Cut {
  u32 half;
  double share;  ///< How far along the half-edge it is.
  u32 place;
  u32 neighbour;  ///< The input corner that the faces across the edge have there, or `no_index`.

  bool operator<(const Cut& other) const { return std::pair(half, share) < std::pair(other.half, other.share); }
};

/// Gives the face of each half-edge a corner at the place. A polygon only gains corners, and a triangle becomes
/// several. The cuts have to be sorted, and the adjacency is out of date afterwards.
void cut_faces(Surface& surface, const Adjacency& adjacency, std::span<const Cut> cuts);

}  // namespace meshweld::repair
