// Carries out a plan on meshes in memory.
#pragma once

#include <vector>

#include "meshweld/weld_mesh.hpp"

namespace meshweld {

/// `weld_mesh` on checked meshes that lie in one space, with a report for each. Each keeps its own vertices and
/// attributes, and passes over the names that it lacks. They get their normals together, and with `across_primitives`
/// they are welded and repaired as one surface. What was done to them together is in the first report.
std::vector<MeshWeldReport> weld_meshes(const std::vector<Mesh*>& meshes, const MeshWeldOptions& options);

/// The step `split` alone, by indices and with no weld. Returns whether it has changed the mesh.
bool split_non_manifold(Mesh& mesh);

/// Whether vertices at one position can part later.
bool is_deformable(const Mesh& mesh, const MeshWeldOptions& options);

}  // namespace meshweld
