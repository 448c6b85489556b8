// The edits that might close a gap, found once for all runs of the zipper.
#pragma once

#include <vector>

#include "ops/repair/gaps.hpp"

namespace meshweld::repair {

struct Candidate {
  double gap;
  u32 place;
  u32 other;           ///< The place to merge with, or the start of the edge to cut.
  u32 end = no_index;  ///< Of that edge.
  double share = 0;    ///< How far along it the place lies.

  [[nodiscard]] bool is_cut() const { return end != no_index; }
};

struct Candidates {
  std::vector<Candidate> all;
  std::vector<u32> edges;  ///< Of the chains of odd edges that they touch.
  double share_of_edge;    ///< A gap is no wider than this share of the longest odd edge at it.
};

/// Only where two odd edges run side by side. `objects` are those of a `Surface`.
Candidates find_crack_candidates(const Positions& positions, std::span<const u32> objects, const Adjacency& adjacency,
                                 const std::vector<u32>& odd_edges, const Gaps& gaps);

/// Inside each short chain of odd edges that is so narrow that it could close altogether. A gap may be as wide as an
/// edge.
Candidates find_pinhole_candidates(const Surface& surface, const Adjacency& adjacency,
                                   const std::vector<u32>& odd_edges, const Gaps& gaps);

/// The gaps for those. Where two sides of a crack follow one curve with different numbers of chords, a few slits come
/// out wider than the rest. That they close completely shows that they are no holes by design.
inline Gaps gaps_for_pinholes(const Gaps& gaps) { return gaps.times(2); }

}  // namespace meshweld::repair
