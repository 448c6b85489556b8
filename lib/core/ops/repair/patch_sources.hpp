// Where a patch takes its material and the values of its corners from.
#pragma once

#include <span>
#include <vector>

#include "ops/repair/rims.hpp"

namespace meshweld::repair {

struct PatchSources {
  u32 face;                  ///< Of the surface, on the rim. The patch follows it.
  std::vector<u64> corners;  ///< For each corner of the rims in turn.
};

/// A rim may pass several charts of a texture, and triangles between two would show all that lies between them. So the
/// patch belongs to the longest stretch of its rim that has no seam, and has the material that most of that stretch
/// has. Other corners get UVs between the stretch's ends. It adds the blends for those to the surface.
PatchSources sources_for_patch(Surface& surface, std::span<const Rim* const> rims);

}  // namespace meshweld::repair
