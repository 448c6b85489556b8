#pragma once

#include "formats/ply/header.hpp"
#include "formats/ply/ply.hpp"

namespace meshweld::io {

/// Leaves a mesh with only what PLY has: columns on vertices, faces, edges and tables, and comments.
void fit_to_ply(Mesh& mesh, const PlyHeader& earlier, Target& target, bool text);

}  // namespace meshweld::io
