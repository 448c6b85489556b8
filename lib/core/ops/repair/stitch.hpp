#pragma once

#include "meshweld/tolerance.hpp"
#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// Throws `invalid_argument`.
void check_max_gap(const Tolerance& max_gap);
Gaps gaps_for(const Surface& surface, const Tolerance& max_gap);

/// A quick start for a surface most of whose edges are open, such as a soup whose corners differ by noise. Call it
/// once, before all other operations. It leaves any other surface as it is.
void stitch_soup(Surface& surface, const Gaps& gaps);

/// One round of closing cracks and T-junctions. Holes stay as they are. Returns whether it changed the surface; if so,
/// another round may find more, and so may `drop_repeats`.
bool stitch(Surface& surface, const Gaps& gaps);

}  // namespace meshweld::repair
