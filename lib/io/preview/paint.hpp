#pragma once

#include "meshweld/mesh.hpp"
#include "preview/depth_buffer.hpp"

namespace meshweld::io {

/// The faces, lines and points of a mesh, or its vertices if it has neither faces nor lines.
struct Painting {
  Painting(const Mesh& mesh, const Camera& camera);

  DepthBuffer buffer;
  bool has_faces = false;
};

}  // namespace meshweld::io
