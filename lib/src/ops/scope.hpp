#pragma once

#include "meshweld/weld_mesh.hpp"

namespace meshweld {

/// Rule 8 as a label for each vertex. Empty if every vertex may merge with every other.
Array<std::uint32_t> scope_labels(const Mesh& mesh, const MeshWeldOptions& options);

}  // namespace meshweld
