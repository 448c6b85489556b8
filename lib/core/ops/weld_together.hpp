#pragma once

#include <vector>

#include "meshweld/weld_mesh.hpp"

namespace meshweld {

/// Welds and repairs checked meshes that lie in one space as one surface. Each keeps its own vertices and attributes,
/// and gets a report. What the repair did is in the first. Names that a mesh lacks are passed over.
std::vector<MeshWeldReport> weld_together(const std::vector<Mesh*>& meshes, const MeshWeldOptions& options);

/// The step `manifold` alone, by indices and with no weld. Returns whether it has changed the mesh.
bool split_non_manifold(Mesh& mesh);

}  // namespace meshweld
