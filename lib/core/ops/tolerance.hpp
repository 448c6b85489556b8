// From a tolerance as the user gives it to a distance.
#pragma once

#include "meshweld/weld_mesh.hpp"

namespace meshweld {

/// The options of the search, with the tolerance worked out for this mesh.
WeldOptions resolve_tolerance(const Mesh& mesh, const MeshWeldOptions& options);

/// Sets `how.tolerance` to `crack_tolerance`, and returns the weld of the positions with it, in input order and without
/// chains. The search for that tolerance has often made it already.
Weld weld_cracks(const View& positions, const FaceView& faces, WeldOptions& how);

}  // namespace meshweld
