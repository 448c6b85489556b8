#pragma once

#include "formats/formats.hpp"

namespace meshweld::io {

/// Leaves a mesh with only what PLY has: columns on vertices, faces, edges and tables, and comments.
void fit_to_ply(Mesh& mesh, Target& target, bool text);

}  // namespace meshweld::io
