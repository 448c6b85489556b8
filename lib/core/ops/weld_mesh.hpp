#pragma once

#include "meshweld/weld_mesh.hpp"

namespace meshweld {

/// Throws for values that no mesh can take.
void check_weld_options(const MeshWeldOptions& options);

/// The weld and the repair of a checked mesh: `weld_mesh` without the scale and the axis before, or the normals after.
MeshWeldReport weld_and_repair(Mesh& mesh, const MeshWeldOptions& options);

}  // namespace meshweld
