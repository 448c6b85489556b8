// A fin is a sheet that is doubled back to back, has a free edge, and so encloses nothing.
#pragma once

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// Two faces with the same places. A broken winding may make them run alike.
struct BackToBack {
  u32 front;
  u32 back;
};

struct Fins {
  std::vector<bool> holds_face;
  /// The pairs of those fins that lie on the faces around them, or are lower than the widest gap, and so cannot be
  /// seen.
  std::vector<BackToBack> flush;
};

/// A wall between two solids has no free edge, and is no fin.
Fins find_fins(const Surface& surface, const Adjacency& adjacency, std::span<const BackToBack> pairs,
               double widest_gap);

}  // namespace meshweld::repair
