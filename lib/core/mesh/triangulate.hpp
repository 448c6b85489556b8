// These take a checked mesh.
#pragma once

#include "meshweld/mesh.hpp"

namespace meshweld {

/// `triangulate` without its checks.
std::uint64_t cut_polygons(Mesh& mesh);

/// Cuts each polyline into its segments.
void split_lines(Mesh& mesh);

}  // namespace meshweld
