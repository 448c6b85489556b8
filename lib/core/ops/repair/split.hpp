#pragma once

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// Makes the surface manifold: sheets that only touch at an edge or a vertex get places of their own. Nothing moves.
void split(Surface& surface);

}  // namespace meshweld::repair
