// Straight T-junctions: edges that overlap on one line, and are cut at each other's ends.
#pragma once

#include "ops/repair/gaps.hpp"

namespace meshweld::repair {

/// Takes the vertices that lie on an edge but for rounding, however many sheets meet there. Anything doubtful is left
/// to the zipper. Returns whether it has cut any edge.
bool cut_straight_junctions(Surface& surface, const Gaps& gaps);

/// Those whose corners all lie on one line.
std::vector<u32> faces_without_area(const FaceView& faces, const Positions& positions);

/// Drops those, and closes the T-junctions that this leaves. Returns whether there were any.
bool drop_faces_without_area(Surface& surface);

}  // namespace meshweld::repair
