// The materials of a mesh, and the files that they need.
#pragma once

#include "scene/textures.hpp"

namespace meshweld::io {

/// Sees to it that an OBJ at the target finds the mesh's materials and textures, and sets its libraries to match.
void place_materials(Mesh& mesh, Target& target);

/// The materials that the mesh came with, and those of its libraries that can be read. For those of a PLY file,
/// `assign_texture_materials` says which faces have which.
std::vector<Material> materials_of(const Mesh& mesh, Target& target);

/// Its libraries, every map that those name, and its own textures.
std::vector<std::filesystem::path> files_named_by(const Mesh& mesh);

bool has_normal_maps(const Mesh& mesh);

/// An `mtllib` line holds one name with spaces, or several names, which may be in quotes.
std::vector<std::string> library_names(const std::string& argument, const References& references);

/// The text of a library with each material's name sent through `rename`.
std::string rename_materials(std::string_view text, const std::function<std::string(const std::string&)>& rename);

}  // namespace meshweld::io
