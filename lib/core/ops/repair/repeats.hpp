#pragma once

#include <vector>

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// One round of dropping repeated faces. Returns whether it changed the surface; if so, another round may find more.
///
/// The further copies of a doubled patch go, unless that leaves more edges with an odd number of faces, as it would at
/// a wall between two solids. Of two copies back to back, the one that faces outward stays. A fin that stands no
/// further than the widest gap from the surface goes altogether. T-junctions along a wall can make its faces look
/// needless, so while there are gaps of mere noise, a round stitches those instead.
bool drop_repeats(Surface& surface, const Gaps& gaps);

enum class Repeats { keep, drop };

/// Stitches and, if asked, drops repeats, until neither finds more to do. Each uncovers work for the other, so they
/// take turns.
void close_gaps(Surface& surface, const Tolerance& max_gap, Repeats repeats);

/// A face with the same cycle of places as an earlier one.
struct Repeat {
  u32 face;
  u32 original;  ///< The first face with that cycle, either way round.
  bool is_reversed;
  bool has_earlier_alike;  ///< Some earlier copy is wound as it is.
};

/// Those of one original follow each other.
std::vector<Repeat> find_repeats(const Adjacency& adjacency);

}  // namespace meshweld::repair
