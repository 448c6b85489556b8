// Hands an edited surface back to a mesh with all its attributes.
#pragma once

#include <span>

#include "mesh/changes.hpp"
#include "mesh/joined.hpp"
#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// One mesh's share of a surface.
struct Share {
  JoinedMeshes::Start start;
  JoinedMeshes::Start end;
  std::span<const u32> place_of_vertex;  ///< For each of its vertices, the place that the weld gave it.
  bool keeps_collapsed_faces;
  bool is_whole;  ///< The mesh then takes the faces away, and does not copy them.
};

struct Rebuilt {
  Array<u32> places;  ///< For each vertex of the mesh. Vertices are to merge only if they share one.
  Changes changes;    ///< As `apply_changes` returns them. They have no faces if none was dropped or cut.
  double largest_move = 0;
};

/// Gives the mesh the surface's faces, and moves its vertices to their places, but merges them only if they have no
/// attributes. A vertex that several places need is copied, and one that cuts an edge is interpolated. Each comes right
/// after the vertex that it is made from, and so stays in its part.
Rebuilt rebuild(Mesh& mesh, Surface& surface, const Share& share);

}  // namespace meshweld::repair
