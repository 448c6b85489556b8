#pragma once

#include <vector>

#include "meshweld/execution.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld {

/// For meshes of one surface that have just got new normals on their vertices. Each tangent is set at right angles to
/// its normal, by Gram-Schmidt. Each morph target gets the normals of its own shape, with the creases of the shape at
/// rest.
void follow_normals(const std::vector<Mesh*>& meshes, const Execution& execution);

}  // namespace meshweld
