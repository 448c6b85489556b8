#pragma once

#include <optional>
#include <vector>

#include "ops/repair/gaps.hpp"

namespace meshweld::repair {

/// The backs of two-sided sheets, by their input faces. The inner side of a doubled solid is needless, but the back of
/// an open sheet can be seen. Which it is shows only after stitching, so a back goes on trial.
struct Backs {
  struct Dropped {
    u64 back;
    u64 front;
    bool looks_different;
  };
  std::vector<Dropped> on_trial;
  std::optional<Surface> before_trial;  ///< As it was before the first of those went.
  std::vector<u64> staying;             ///< In order.
};

/// One round of dropping repeated faces. Returns whether it changed the surface; if so, another round may find more.
///
/// The further copies of a doubled patch go, unless that leaves more edges with an odd number of faces, as it would at
/// a wall between two solids. Of two copies back to back, the one that faces outward stays. A fin that stands no
/// further than the widest gap from the surface goes altogether. T-junctions along a wall can make its faces look
/// needless, so while there are gaps of mere noise, a round stitches those instead.
bool drop_repeats(Surface& surface, const Gaps& gaps, Backs& backs);

/// A face with the same cycle of places as an earlier one. Or one of a flat patch that has the same rim as an earlier
/// patch, but other diagonals; the faces of the two then pair up in their order.
struct Repeat {
  u32 face;
  u32 original;  ///< The first face with that cycle, either way round.
  bool is_reversed;
  bool has_earlier_alike;   ///< Some earlier copy is wound as it is.
  bool would_open = false;  ///< Without its patch, the border of a doubled sheet would be open.
};

/// Those of one original follow each other.
std::vector<Repeat> find_repeats(const Adjacency& adjacency, const Positions& positions);

}  // namespace meshweld::repair
