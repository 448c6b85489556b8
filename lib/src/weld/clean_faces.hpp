#pragma once

#include "meshweld/faces.hpp"
#include "rules/faces.hpp"

namespace meshweld {

/// A quick look that spares most meshes a copy of their faces. The faces have been checked.
bool needs_cleaning(const FaceView& faces, const CleanOptions& options);

}  // namespace meshweld
