#pragma once

#include <vector>

#include "meshweld/weld_mesh.hpp"
#include "ops/repair/surface.hpp"

namespace meshweld {

/// `diagnose` on checked meshes that lie in one space. The borders between them are seams.
Diagnosis diagnose_together(const std::vector<const Mesh*>& meshes, const Tolerance& max_gap);

/// The same for one mesh that has no attributes, and no two vertices at one position.
Diagnosis diagnose_merged(const Mesh& merged, const Tolerance& max_gap);

/// The faces' indices with the ends of coinciding open edges merged. Vertices that only touch stay apart.
Array<u32> with_seams_closed(const Mesh& mesh);

/// The bare faces of a mesh that was welded with these options, with its seams closed. Sheets that they split stay
/// apart.
Mesh without_seams(const Mesh& mesh, const MeshWeldOptions& options);

/// The same for a mesh from a file. Where surfaces touch along a seam, the file does not say that they are joined, so
/// they stay apart.
Mesh close_stored_seams(const Mesh& mesh);

/// Where `stitch` would cut the edges of a mesh that has no two vertices at one position.
std::vector<Point3> find_t_junctions(const Mesh& merged, const Tolerance& max_gap);

/// Adds the diagnosis of another mesh.
void add_diagnosis(Diagnosis& total, const Diagnosis& more);
void add_topology(MeshTopology& total, const MeshTopology& more);

}  // namespace meshweld
