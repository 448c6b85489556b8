// Making a mesh one that a valid glTF can hold.
#pragma once

#include <array>
#include <optional>

#include "formats/target.hpp"

namespace meshweld::io {

/// Where floats would visibly move the vertices and a nearer origin helps, as with map coordinates, makes the positions
/// relative to their centre and returns it.
std::optional<std::array<double, 3>> move_to_local_origin(Mesh& mesh);

/// Drops the triangles, segments and points that use a position that is not finite. Returns whether there is one.
bool drop_elements_at_no_place(Mesh& mesh, Target& target);

/// Takes the vertex attributes that glTF can hold, as finite floats named by their semantics.
std::vector<Column> take_semantics(Mesh& mesh, Target& target);

/// Makes a primitive's normals or tangents unit long. Vertices that nothing uses get any direction. If a used one has
/// none, it returns false and the primitive has to go without.
bool make_directions_valid(Column& directions, const Array<u32>& indices, Target& target);

}  // namespace meshweld::io
