// Taking from a mesh what a format can hold, in the shape that it needs. What is left afterwards is lost.
#pragma once

#include <optional>

#include "file/target.hpp"
#include "mesh/attributes.hpp"

namespace meshweld::io {

/// Turns the faces' corner attributes of these usages into vertex attributes. A vertex whose corners differ is split,
/// and its further copies go after all others, so that vertex numbers still hold.
void move_to_vertices(Mesh& mesh, const std::vector<Usage>& usages, const Target& target);

/// Notes every attribute and table that the mesh still has as lost.
void lose_attributes(const Mesh& mesh, Target& target);
/// The same for an outline.
void lose_attributes(const Mesh& mesh, u64 face_count, Target& target);
/// The same for each kind of name in `names` that some part has, and for OBJ statements that only OBJ can hold.
void lose_names(const Mesh& mesh, Target& target, std::initializer_list<std::string Part::*> names);

/// Whether the file had things that may hold vertex numbers, and the vertices have changed since.
bool has_stale_numbers(const Mesh& mesh);
/// Notes the name of something that is passed through, and may hold vertex numbers.
void note_numbered(std::string_view name, Origin& origin);
/// Reports a loss if there are such things and the vertices have changed. `noun` is what they are, as in "lines".
void report_stale_numbers(const Mesh& mesh, const Target& target, std::string_view noun);

}  // namespace meshweld::io
