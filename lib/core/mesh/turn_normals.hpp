#pragma once

#include <vector>

#include "meshweld/mesh.hpp"

namespace meshweld {

/// For faces that have just been turned over: reverses each of their normals, on faces, corners or vertices, that now
/// points against the winding. A vertex's handedness and morph normals follow its normal.
void turn_normals(Mesh& mesh, const std::vector<bool>& is_turned);

}  // namespace meshweld
