#pragma once

#include "formats/gltf/document.hpp"

namespace meshweld::io {

enum class DrawMode { points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan };

DrawMode mode_of(const GltfDocument& document, const Json& primitive);

/// What stands before the semantics of a morph target's attributes, to tell them from the primitive's own.
inline std::string target_prefix(std::size_t target) { return message("TARGET_{}_", target); }

/// The semantic for an attribute that glTF has no name for.
std::string custom_semantic(const std::string& name);

/// Calls `use(name, index)` for each vertex accessor but the positions, those of morph targets last.
template <class Primitive, class Use>
void for_each_attribute(Primitive& primitive, bool with_targets, const Use& use) {
  for (auto& [semantic, index] : primitive.at("attributes").items()) {
    if (semantic != "POSITION") use(semantic, index);
  }
  for (std::size_t t = 0; with_targets && t < list_in(primitive, "targets").size(); ++t) {
    for (auto& [semantic, index] : primitive["targets"][t].items()) use(target_prefix(t) + semantic, index);
  }
}

bool is_compressed(const GltfDocument& document, const Json& primitive);

/// A primitive that has positions and is not compressed. Its attributes come in the order of `for_each_attribute`, with
/// the semantic as each component's name. Its indices are faces for triangles, and points in any other mode.
Mesh read_primitive(const GltfDocument& document, const Json& primitive, const std::string& where, bool with_targets);

}  // namespace meshweld::io
