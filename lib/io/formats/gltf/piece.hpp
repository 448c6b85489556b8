#pragma once

#include "formats/gltf/materials.hpp"
#include "formats/gltf/primitive.hpp"

namespace meshweld::io {

/// Adds each morph target of a primitive as it was read, times its weight, and removes them all.
void apply_morph_targets(Mesh& piece, std::span<const double> weights);

/// Turns a primitive as it was read into a piece of a flattened mesh: strips, fans and loops are spelled out, the
/// `lookup` becomes the first set of UVs, and the columns get the names and conventions of other formats.
void finish_piece(Mesh& piece, DrawMode mode, const UvLookup& lookup);

/// glTF counts v from the top, and the other formats from the bottom. It takes two floats or doubles a row.
void flip_v(Column& uvs);

}  // namespace meshweld::io
