// Tells what an operation has done to a surface's faces, so that their half-edges need not all be matched again.
#pragma once

#include "mesh/adjacency.hpp"
#include "meshweld/faces.hpp"

namespace meshweld::repair {

/// Both lists are in the order of their sources. A face that has stayed may yet count as one that has gone and come.
FaceEdits edits_between(const CleanFaces& before, const CleanFaces& after, u64 place_count);

}  // namespace meshweld::repair
