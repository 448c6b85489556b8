#pragma once

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// The quick way for a surface most of whose edges are open, such as a soup whose corners differ by noise. It welds the
/// open vertices within a distance far below the size of the faces, and keeps each cluster that closes edges and does
/// no harm. Returns the adjacency of the result.
Adjacency join_loose_faces(Surface& surface, const Gaps& gaps);

}  // namespace meshweld::repair
