#pragma once

#include "ops/repair/orient.hpp"

namespace meshweld::repair {

/// Makes the surface manifold: sheets that only touch at an edge or a vertex get places of their own. Nothing moves.
/// If it has been oriented, it stays so, with the same `folds`.
void split(Surface& surface, Folds folds = Folds::keep);

}  // namespace meshweld::repair
