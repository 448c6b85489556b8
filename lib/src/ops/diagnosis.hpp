#pragma once

#include <vector>

#include "meshweld/diagnosis.hpp"
#include "ops/repair/surface.hpp"

namespace meshweld {

/// `diagnose` on checked meshes that lie in one space. The borders between them are seams.
Diagnosis diagnose_together(const std::vector<const Mesh*>& meshes, const Tolerance& max_gap);

/// What `stitch` would make of a checked mesh after an exact weld of its positions.
repair::Surface stitched_copy(const Mesh& mesh, const Tolerance& max_gap);

/// Adds the diagnosis of another mesh.
void add_diagnosis(Diagnosis& total, const Diagnosis& more);
void add_topology(MeshTopology& total, const MeshTopology& more);

}  // namespace meshweld
