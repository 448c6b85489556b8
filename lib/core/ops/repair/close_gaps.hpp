#pragma once

#include "meshweld/tolerance.hpp"
#include "ops/repair/surface.hpp"

namespace meshweld::repair {

struct GapClosing {
  Tolerance max_gap;
  bool drops_repeats = false;           ///< And inner walls.
  bool drops_flat_faces = false;        ///< And cuts pinched polygons in two.
  FillHoles filling = FillHoles::none;  ///< That will follow.
  bool splits = false;  ///< `split` will follow, and so the parts that are at hand may as well be split now.
};

/// Throws `invalid_argument`.
void check_max_gap(const Tolerance& max_gap);

/// Stitches and, if asked, drops needless faces, until neither finds more to do. Each uncovers work for the other, so
/// they take turns. It works part by part, on all threads, and passes over the parts that have nothing to mend.
void close_gaps(Surface& surface, const GapClosing& how);

/// The widest gap that `max_gap` stands for at any open edge.
double widest_gap_at_open_edges(Surface& surface, const Tolerance& max_gap);

}  // namespace meshweld::repair
