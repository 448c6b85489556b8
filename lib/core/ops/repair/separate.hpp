#pragma once

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// For a surface that has been split: moves the places that floats cannot tell apart a little away from each other, so
/// that a reader that merges equal positions gets the same surface. Places on open edges stay where they are.
void separate_sheets(Surface& surface);

}  // namespace meshweld::repair
