// glTF and GLB, without the JSON library in sight.
#pragma once

#include "formats/codec.hpp"

namespace meshweld::io {

extern const Codec gltf_codec;
extern const Codec glb_codec;

/// Its meshes are the primitives that can be edited, with those that share vertices as the parts of one. Strips, fans,
/// lines and points come as `points`.
std::unique_ptr<Contents> open_gltf(std::shared_ptr<Input> input);

void write_gltf(Mesh& mesh, bool binary, Target& target);

/// For each part, a number for the node that `write_gltf` puts it in: there is one for each object and group.
std::vector<u32> number_gltf_nodes(const Mesh& mesh);

}  // namespace meshweld::io
