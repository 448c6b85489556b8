#pragma once

#include "meshweld/weld_mesh.hpp"

namespace meshweld {

/// For each vertex, the first object that uses it, or else the one that defines it.
Array<std::uint32_t> objects_of_vertices(const Mesh& mesh);

/// Rule 8 as a label for each vertex. Empty if every vertex may merge with every other.
Array<std::uint32_t> scope_labels(const Mesh& mesh, const MeshWeldOptions& options);

}  // namespace meshweld
