#pragma once

#include <vector>

#include "meshweld/weld_mesh.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// Does what `options.normals` says to welded meshes that lie in one space, as one surface. Tangents and morph targets
/// follow the new normals. Returns the number of vertices that it added.
u64 set_normals(std::vector<Mesh*> meshes, const MeshWeldOptions& options);

/// Whether the mesh stores normals, and those of nearly every face are all alike, though it is not one plane.
bool is_flat_shaded(const Mesh& mesh);

/// Whether normals at the default angle would look any different from flat ones.
bool has_gentle_edges(const Mesh& mesh);

}  // namespace meshweld
