// Putting an edited mesh back into the primitives that it was read from.
#pragma once

#include "formats/gltf/geometry.hpp"
#include "formats/gltf/rewriter.hpp"

namespace meshweld::io {

/// Cuts polygons, and gives a primitive that has lost all its triangles a degenerate one, since none may be empty.
/// Throws `invalid_argument` for what a primitive cannot hold.
void fit_to_geometry(Mesh& mesh, const GltfDocument& document, const Geometry& geometry);

/// A fitted mesh with a vertex for each corner, if its primitive has no indices, and those would take more room than
/// its shared vertices save. A mesh whose vertices have been put in another order keeps its indices.
std::optional<Mesh> without_costly_indices(const Mesh& mesh, const GltfDocument& document, const Geometry& geometry);

/// Stores a fitted mesh. Attributes that it has gained are added, and those that it has lost are removed.
void store_geometry(const Mesh& mesh, GltfDocument& document, const Geometry& geometry, AccessorRewriter& rewriter);

}  // namespace meshweld::io
