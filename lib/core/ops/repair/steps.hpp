// The steps of a repair, in their order.
#pragma once

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

struct Steps {
  bool drop_repeats = false;
  bool stitch = false;
  bool orient = false;
  bool split = false;
  Tolerance max_gap = default_max_gap;

  [[nodiscard]] bool any() const { return drop_repeats || stitch || orient || split; }
};

/// Throws `invalid_argument` for a bad `max_gap`.
Steps steps_of(const MeshWeldOptions& options);
void check_max_gap(const Tolerance& max_gap);

Gaps gaps_for(const Surface& surface, const Tolerance& max_gap);

/// Drops repeats and stitches until neither finds more to do. Returns the adjacency of the result.
Adjacency close_gaps(Surface& surface, const Steps& steps);

void run_steps(Surface& surface, const Steps& steps);

}  // namespace meshweld::repair
