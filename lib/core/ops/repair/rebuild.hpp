// Carries a repair over to a mesh with all its attributes.
#pragma once

#include "mesh/joined.hpp"
#include "ops/repair/surface.hpp"

namespace meshweld::repair {

/// One mesh's share of a surface.
struct Share {
  JoinedMeshes::Start start;
  JoinedMeshes::Start end;
  std::span<const u32> place_of_vertex;  ///< For each of its vertices, the place that the weld gave it.
  bool keeps_collapsed_faces;
};

struct Rebuilt {
  Array<u32> places;  ///< For each vertex of the mesh. Vertices are to merge only if they share one.
  /// The remap, the face sources, the dropped faces and the largest move.
  MeshWeldReport report;
};

/// Gives the mesh the surface's faces, and moves its vertices to their places, but merges them only if they have no
/// attributes. A vertex that several places need is copied, and one that cuts an edge is interpolated. Each comes right
/// after the vertex that it is made from, and so stays in its part.
Rebuilt rebuild(Mesh& mesh, const Surface& surface, const Share& share);

}  // namespace meshweld::repair
