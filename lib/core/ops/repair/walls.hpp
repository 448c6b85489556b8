#pragma once

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// Settles the sheets that have no open edge, but end where three faces meet, and that `split` would leave open. A wall
/// inside a solid is dropped. A sheet that can be seen from both sides gets a back.
void settle_single_walls(Surface& surface);

}  // namespace meshweld::repair
