// Making a mesh one that a valid glTF can hold.
#pragma once

#include "formats/target.hpp"

namespace meshweld::io {

/// Takes the vertex attributes that glTF can hold, as finite floats named by their semantics.
std::vector<Column> take_semantics(Mesh& mesh, Target& target);

/// Makes a primitive's normals or tangents unit long. Vertices that nothing uses get any direction. If a used one has
/// none, it returns false and the primitive has to go without.
bool make_directions_valid(Column& directions, const Array<u32>& indices, Target& target);

}  // namespace meshweld::io
