// PLY has no materials. MeshLab and others list textures in comments of the form "TextureFile NAME", and the face
// property `texnumber` chooses among them: -1 is none, and without the property each face has the first.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "file/target.hpp"

namespace meshweld::io {

inline constexpr const char* texture_number_name = "texnumber";
inline constexpr int no_texture = -1;

/// The file name in such a comment, or nothing.
std::string_view texture_in_comment(std::string_view comment);
inline bool names_texture(const std::string& comment) { return !texture_in_comment(comment).empty(); }
std::string texture_comment(std::string_view name);

/// Whether the mesh is from a PLY file that lists textures.
bool lists_textures(const Mesh& mesh);
/// The same, if one of them exists.
bool shows_textures(const Mesh& mesh);

/// A material for each texture that is listed.
std::vector<Material> texture_materials(const Mesh& mesh);

/// Removes `texnumber`, and returns each face's place in a list of `count` textures, or -1.
Array<int> take_texture_numbers(Mesh& mesh, std::size_t count);

/// Gives each face the one of `texture_materials` that it chooses, and starts a part wherever that changes.
void assign_materials_by_number(Mesh& mesh, const std::vector<Material>& materials);
/// The same for a mesh that `shows_textures`, whose materials `materials_of` then lists.
void assign_texture_materials(Mesh& mesh);

}  // namespace meshweld::io
