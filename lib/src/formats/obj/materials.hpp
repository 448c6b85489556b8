// MTL files.
#pragma once

#include "formats/obj/obj.hpp"

namespace meshweld::io {

/// Sees to it that an OBJ at the target finds the mesh's materials and textures, and sets its libraries to match.
void place_materials(Mesh& mesh, Target& target);

/// The materials that the mesh came with, or else those of its libraries that can be read.
std::vector<Material> materials_of(const Mesh& mesh, Target& target);

/// An `mtllib` line holds one name with spaces, or several names.
std::vector<std::string> library_names(const std::string& argument, const References& references);

/// The text of a library with each material's name sent through `rename`.
std::string rename_materials(std::string_view text, const std::function<std::string(const std::string&)>& rename);

/// Gives the parts of a PLY mesh the materials that stand for its textures, which `materials_of` then lists.
void assign_texture_materials(Mesh& mesh);

/// The name of the material that stands for a PLY file's texture.
inline constexpr const char* ply_material_name = "texture";

/// The texture that a PLY file names in a comment, if there is just one and it exists.
std::optional<std::filesystem::path> ply_texture(const Mesh& mesh);

/// The file name in a PLY comment of the form "TextureFile NAME", or nothing.
std::string_view texture_in_comment(std::string_view comment);
inline bool names_texture(const std::string& comment) { return !texture_in_comment(comment).empty(); }

}  // namespace meshweld::io
