#pragma once

#include <string>
#include <string_view>

#include "meshweld/mesh.hpp"

// A whole mesh as bytes, for another process or a cache. A snapshot carries a version, and later releases read it
// too. Link `meshweld::io`.
namespace meshweld {

/// Holds every field, and all that a reader noted, so the mesh that comes back is written as the same bytes. Materials
/// and textures that are files stay paths.
MESHWELD_API std::string to_snapshot(const Mesh& mesh);

/// Throws `bad_file` for bytes that are no snapshot or are damaged, and `unsupported` for a later release's.
MESHWELD_API Mesh from_snapshot(std::string_view bytes);

}  // namespace meshweld
