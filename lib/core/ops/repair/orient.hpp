#pragma once

#include "ops/repair/surface.hpp"
#include "ops/topology/shells.hpp"

namespace meshweld::repair {

struct Winding {
  std::vector<bool> turns;  ///< For each face, whether it has to be turned over.
  u64 turned_faces = 0;
  u64 unorientable_parts = 0;
};

/// Winds partners alike, with each shell facing as `shells_to_turn` says. A shell that has only one side is left.
Winding find_winding(const Adjacency& adjacency, const Partners& partners, const Positions& positions);

/// Reverses the faces. Each keeps its first corner.
void turn_faces(Surface& surface, Winding winding);

}  // namespace meshweld::repair
