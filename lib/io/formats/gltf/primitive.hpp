// Reading primitives. All of these take one that has positions and can be read.
#pragma once

#include <compare>
#include <optional>
#include <vector>

#include "formats/gltf/document.hpp"

namespace meshweld::io {

enum class DrawMode { points, lines, line_loop, line_strip, triangles, triangle_strip, triangle_fan };

/// Whether morph targets count among a primitive's attributes.
enum class Targets { left_out, included };

/// Where a primitive is in the tree.
struct PrimitivePlace {
  std::size_t mesh;
  std::size_t primitive;

  auto operator<=>(const PrimitivePlace&) const = default;

  [[nodiscard]] std::string text() const { return message("mesh {}, primitive {}", mesh, primitive); }
  [[nodiscard]] const Json& mesh_in(const GltfDocument& document) const { return document.json.at("meshes").at(mesh); }
  [[nodiscard]] const Json& in(const GltfDocument& document) const {
    return mesh_in(document).at("primitives").at(primitive);
  }
  Json& in(GltfDocument& document) const { return document.json["meshes"][mesh]["primitives"][primitive]; }
};

DrawMode mode_of(const GltfDocument& document, const Json& primitive);

/// The number of its index accessor, if it has one.
std::optional<u64> index_accessor_of(const GltfDocument& document, const Json& primitive);

/// How many indices it has, or without them, how many vertices.
u64 corner_count_of(const GltfDocument& document, const Json& primitive);

/// What stands before the semantics of a morph target's attributes, to tell them from the primitive's own.
inline std::string target_prefix(std::size_t target) { return message("TARGET_{}_", target); }

/// The semantic for an attribute that glTF has no name for.
std::string custom_semantic(const std::string& name);

/// Calls `use(name, index)` for each vertex accessor but the positions, those of morph targets last.
template <class Primitive, class Use>
void for_each_attribute(Primitive& primitive, Targets targets, const Use& use) {
  for (auto& [semantic, index] : primitive.at("attributes").items()) {
    if (semantic != "POSITION") use(semantic, index);
  }
  const std::size_t target_count = targets == Targets::included ? list_in(primitive, "targets").size() : 0;
  for (std::size_t t = 0; t < target_count; ++t) {
    for (auto& [semantic, index] : primitive.at("targets").at(t).items()) use(target_prefix(t) + semantic, index);
  }
}

/// Gathers the primitives that name the same accessors for their vertices. Both levels keep the order given.
std::vector<std::vector<PrimitivePlace>> group_by_vertices(const GltfDocument& document,
                                                           const std::vector<PrimitivePlace>& places, Targets targets);

/// What `read_vertices` would allocate at most.
double vertex_bytes_of(const GltfDocument& document, const Json& primitive, Targets targets);

/// A mesh without elements. Its attributes come in the order of `for_each_attribute`, with the semantic as each
/// component's name.
Mesh read_vertices(const GltfDocument& document, PrimitivePlace place, Targets targets);

/// Appends the primitive's indices to the faces if it draws triangles, and in any other mode to the points.
void read_elements(const GltfDocument& document, PrimitivePlace place, u64 vertex_count, Mesh& mesh);

}  // namespace meshweld::io
