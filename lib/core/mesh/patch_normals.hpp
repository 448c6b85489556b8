#pragma once

#include <span>

#include "meshweld/mesh.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// Faces that were added have taken their normals from the faces around them. Where those point far from a new face's
/// own direction, as on the lid of a box, it gets that instead. A normal that belongs to a vertex changes only if
/// `may_add_vertices`; the copies come after all other vertices.
void fit_normals_to_patches(Mesh& mesh, std::span<const u32> added_faces, bool may_add_vertices);

}  // namespace meshweld
