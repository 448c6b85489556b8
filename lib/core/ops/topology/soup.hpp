// A face that shares no vertex is a part and a hole by itself, and needs no half-edges to say so.
#pragma once

#include <optional>

#include "meshweld/mesh.hpp"
#include "platform/portable.hpp"

namespace meshweld {

struct Soup {
  u64 lone_faces = 0;
  u64 lone_corners = 0;
  Mesh rest;  ///< The other faces and their vertices, both in their order.
};

/// Nothing unless nearly all faces are lone.
std::optional<Soup> as_soup(const FaceView& faces, const View& positions);

}  // namespace meshweld
