#pragma once

#include "meshweld/faces.hpp"
#include "rules/faces.hpp"

namespace meshweld {

inline FaceRows rows_of(const FaceView& faces) {
  if (faces.offsets.empty()) return {view_of(faces.indices.data(), faces.size(), faces.arity)};
  return {view_of(faces.indices.data(), faces.indices.size(), 1), faces.offsets};
}

/// A quick look that spares most meshes a copy of their faces. The faces have been checked.
bool needs_cleaning(const FaceView& faces, const CleanOptions& options);

}  // namespace meshweld
