#pragma once

#include <vector>

#include "base/point_tree.hpp"
#include "meshweld/weld_mesh.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// Which vertices a survey takes to be one.
enum class Sameness {
  by_index,
  /// Also the ends of open edges that coincide, as attributes and the borders between meshes leave them.
  seams_closed,
  /// The same for sheets that were split where they touch, which stay apart.
  split_seams_closed,
  /// For a file: the first of those or, if only that makes an edge non-manifold, the second.
  stored_seams_closed,
};

/// The bare faces of checked meshes that lie in one space, with such vertices as one.
Mesh bare_surface_of(const std::vector<const Mesh*>& meshes, Sameness sameness);

/// Whether a mesh is what a stitch has left.
enum class Stitching { untried, done };

/// `diagnose` on a checked mesh, by its indices, and without the search for self-intersections.
Diagnosis diagnose_by_index(const Mesh& mesh, const Tolerance& max_gap, Stitching stitching = Stitching::untried);

/// The same, but quicker, for one that has no two vertices at one position.
Diagnosis diagnose_merged(const Mesh& merged, const Tolerance& max_gap, Stitching stitching = Stitching::untried);

void add_self_intersections(const Mesh& mesh, Diagnosis& diagnosis);

/// Where `stitch` would cut the edges of a mesh that has no two vertices at one position.
std::vector<Point3> find_t_junctions(const Mesh& merged, const Tolerance& max_gap);

/// Adds the diagnosis of another mesh.
void add_diagnosis(Diagnosis& total, const Diagnosis& more);

}  // namespace meshweld
