#pragma once

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// A face with the same cycle of places as an earlier one.
struct Repeat {
  u32 face;
  u32 original;  ///< The first face with that cycle, either way round.
  bool is_reversed;
  bool has_earlier_alike;  ///< Some earlier copy is wound as it is.
};

/// Those of one original follow each other.
std::vector<Repeat> find_repeats(const Adjacency& adjacency);

/// For each face, whether it is a repeat that should go. Empty if none is. It takes one kind at a time, so ask again.
///
/// The further copies of a doubled patch go, unless that leaves more edges with an odd number of faces, as it would at
/// a wall between two solids. Of two copies back to back, the one that faces outward stays. A fin that stands no
/// further than `widest_gap` from the surface goes altogether.
std::vector<bool> needless_faces(const Surface& surface, const Adjacency& adjacency, double widest_gap);

/// The adjacency is out of date afterwards.
void drop_repeats(Surface& surface, const std::vector<bool>& is_dropped);

}  // namespace meshweld::repair
