#pragma once

#include "base/arguments.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld {

/// Throws unless sizes agree and every index is in range, so that other code can trust a mesh that a caller built.
void check_mesh(const Mesh& mesh);

}  // namespace meshweld
