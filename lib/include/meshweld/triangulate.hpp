#pragma once

#include "meshweld/mesh.hpp"

// Link `meshweld::io`.
namespace meshweld {

/// Cuts each polygon into triangles that cover it, concave or not, with its winding and its attributes.
/// Returns the number of faces that had fewer than three corners, and are gone.
MESHWELD_API std::uint64_t triangulate(Mesh& mesh);

/// The indices that `triangulate` would leave, three for each triangle.
MESHWELD_API Array<std::uint32_t> triangles_of(const Mesh& mesh);

}  // namespace meshweld
