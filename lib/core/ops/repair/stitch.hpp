#pragma once

#include "ops/repair/gaps.hpp"

namespace meshweld::repair {

/// One round of closing cracks and T-junctions. Holes stay as they are. Returns whether it changed the surface; if so,
/// another round may find more, and so may `drop_repeats`.
bool stitch(Surface& surface, const Gaps& gaps);

}  // namespace meshweld::repair
