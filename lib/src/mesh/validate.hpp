#pragma once

#include "meshweld/mesh.hpp"

namespace meshweld {

/// The layout of faces, but not the range of their indices.
void check_layout(const FaceView& faces);

/// Throws unless sizes agree and every index is in range, so that other code can trust a mesh that a caller built.
void check_mesh(const Mesh& mesh);

}  // namespace meshweld
