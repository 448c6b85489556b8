#pragma once

#include <vector>

#include "meshweld/weld_mesh.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// Does what `options.normals` says to welded meshes that lie in one space, as one surface. Tangents and morph targets
/// follow the new normals. Returns the number of vertices that it added.
u64 set_normals(std::vector<Mesh*> meshes, const MeshWeldOptions& options);

/// Also the tangents, which mean nothing without them.
void drop_normals(Mesh& mesh);

/// Before vertices with different tangents merge. `set_normals` then gives each new vertex the mean of its corners'.
void copy_tangents_to_corners(Mesh& mesh);

bool has_smoothing_groups(const Mesh& mesh);

enum class ZeroNormals { are_values, are_missing };

/// Gives each corner that has no normal the one that a viewer would: smooth in a smoothing group, and otherwise flat.
/// A mesh with neither normals nor groups gets none.
void add_missing_normals(Mesh& mesh, ZeroNormals zeros);

/// Whether the mesh stores normals, and those of nearly every face are all alike, though it is not one plane.
bool is_flat_shaded(const Mesh& mesh);

/// Whether normals at the default angle would look any different from flat ones.
bool has_gentle_edges(const Mesh& mesh);

}  // namespace meshweld
