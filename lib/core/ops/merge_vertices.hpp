// The two halves of a mesh's weld: the search, which changes nothing, and the rewrite.
#pragma once

#include "meshweld/weld_mesh.hpp"

namespace meshweld {

/// The options of the search, with the tolerance worked out for this mesh, and without the progress handler.
WeldOptions resolve_tolerance(const Mesh& mesh, const MeshWeldOptions& options);

/// Fills in what the report says of the search. `labels` may be empty.
Weld find_merges(const Mesh& mesh, const MeshWeldOptions& options, const Array<std::uint32_t>& labels,
                 const WeldOptions& how, MeshWeldReport& report);

/// Both of those, which can share their work.
Weld resolve_and_find_merges(const Mesh& mesh, const MeshWeldOptions& options, const Array<std::uint32_t>& labels,
                             MeshWeldReport& report);

/// Merges the vertices, and cleans up as the options say.
void apply_merges(Mesh& mesh, Weld found, const MeshWeldOptions& options, MeshWeldReport& report);

/// Whether vertices at one position can part later.
bool is_deformable(const Mesh& mesh, const MeshWeldOptions& options);

}  // namespace meshweld
