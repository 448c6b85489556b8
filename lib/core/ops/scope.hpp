// Which vertices may merge, as a label for each: only equal labels do.
#pragma once

#include "meshweld/weld_mesh.hpp"

namespace meshweld {

/// For each vertex, the first object that uses it, or else the one that defines it.
Array<std::uint32_t> objects_of_vertices(const Mesh& mesh);

/// Rule 8 as a label for each vertex. Empty if every vertex may merge with every other.
Array<std::uint32_t> scope_labels(const Mesh& mesh, const MeshWeldOptions& options);

/// If a weld with these labels, which may be empty, would make a solid part of the mesh non-manifold, gives the
/// vertices of all solid parts labels that leave them as they are, and returns true. A part is solid if each of its
/// edges has two faces, as a reader of its file sees them: with seams closed, or in STL with equal positions merged.
bool lock_solids(const Mesh& mesh, bool has_seams, const WeldOptions& how, Array<std::uint32_t>& labels);

}  // namespace meshweld
