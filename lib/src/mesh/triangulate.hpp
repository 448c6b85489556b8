#pragma once

#include "meshweld/mesh.hpp"

namespace meshweld {

/// Cuts each polygon into triangles that cover it, concave or not, with its winding and its attributes.
/// Returns the number of faces that had fewer than three corners, and are gone.
std::uint64_t triangulate(Mesh& mesh);

/// Cuts each polyline into its segments.
void split_lines(Mesh& mesh);

}  // namespace meshweld
