// Polygons that name a place twice.
#pragma once

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

std::vector<u32> pinched_polygons(const Surface& surface);

/// Returns whether there were any.
bool cut_pinched_polygons(Surface& surface);

}  // namespace meshweld::repair
