#pragma once

#include <cstdint>

#include "meshweld/error.hpp"
#include "meshweld/face_view.hpp"

namespace meshweld {

/// How faces connect, going by their indices alone.
struct Topology {
  std::uint64_t edges = 0;
  std::uint64_t open_edges = 0;          ///< Used by one face.
  std::uint64_t non_manifold_edges = 0;  ///< Used by three or more.
  std::uint64_t parts = 0;               ///< Sets of faces that connect through vertices.

  [[nodiscard]] bool watertight() const { return edges != 0 && open_edges == 0 && non_manifold_edges == 0; }
  bool operator==(const Topology&) const = default;
};

MESHWELD_API Topology topology(const FaceView& faces, std::uint64_t vertex_count);

}  // namespace meshweld
