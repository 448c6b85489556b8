#pragma once

#include "ops/repair/orient.hpp"

namespace meshweld::repair {

/// Patches the holes of a surface that has been oriented and split, and leaves it so. Sheets that bound no volume stay
/// open unless they are mere scraps, and those that a solid hides are dropped.
void fill_holes(Surface& surface, FillHoles which, Folds folds);

}  // namespace meshweld::repair
