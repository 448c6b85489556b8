#pragma once

#include <vector>

#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// Marks the faces to turn so that neighbours are wound alike and closed shells face out of their solids. A shell that
/// has only one side is left. The marks refer to the input's winding, so a second call replaces those of the first.
void orient(Surface& surface);

/// The half-edges that continue each other across each edge. Where an edge has more than two, faces that shared their
/// vertices in the input stay together, and the rest are paired so that each pair has a solid between its faces.
Partners pair_sheets(const Surface& surface, const Adjacency& adjacency);

struct Winding {
  std::vector<bool> turns;  ///< For each face, whether it has to be turned over.
  u64 turned_faces = 0;
  u64 unorientable_parts = 0;
};

/// Winds partners alike, with each shell facing as `shells_to_turn` says.
Winding find_winding(const Adjacency& adjacency, const Partners& partners, const Positions& positions);

}  // namespace meshweld::repair
