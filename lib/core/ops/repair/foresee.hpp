// Tells cracks from holes without stitching, by what lies nearest to each open vertex.
#pragma once

#include "meshweld/tolerance.hpp"
#include "ops/topology/components.hpp"

namespace meshweld::repair {

struct ForeseenStitches {
  std::vector<u32> merged;     ///< The vertices that would merge into others, in order.
  std::vector<u32> cut_at;     ///< Those at which an edge would be cut.
  std::vector<u32> left_open;  ///< The open edges that nothing lies near.
};

/// Stitching refuses some of these, and uncovers others. The gaps are `widening` times those of `max_gap`.
ForeseenStitches foresee_stitches(const Adjacency& adjacency, const Components& parts, const View& positions,
                                  const Tolerance& max_gap, double widening = 1);

}  // namespace meshweld::repair
