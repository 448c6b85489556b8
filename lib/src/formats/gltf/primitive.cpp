#include "formats/gltf/primitive.hpp"

#include "formats/gltf/accessor.hpp"
#include "mesh/columns.hpp"

namespace meshweld::io {
namespace {

std::string column_name(const std::string& semantic) {
  if (semantic.starts_with("TEXCOORD_")) return "uv";
  return semantic.starts_with("COLOR_") ? "color" : lower(semantic);
}

Usage usage_for(const std::string& semantic) {
  if (semantic == "NORMAL") return Usage::normal;
  if (semantic == "TANGENT") return Usage::tangent;
  if (semantic.starts_with("TEXCOORD_")) return semantic == "TEXCOORD_0" ? Usage::uv : Usage::further_uv;
  if (semantic.starts_with("COLOR_")) return semantic == "COLOR_0" ? Usage::color : Usage::further_color;
  if (semantic.starts_with("JOINTS_")) return Usage::skin_joints;
  if (semantic.starts_with("WEIGHTS_")) return Usage::skin_weights;
  if (semantic.starts_with("TARGET_")) return Usage::morph_offset;
  return semantic.starts_with("_FEATURE_ID_") || semantic == "_BATCHID" ? Usage::label : Usage::by_name;
}

Array<u32> read_indices(const GltfDocument& document, const Json& index, const std::string& where, u64 vertices) {
  const Column column = read_accessor(document, index);
  if (column.components != 1 ||
      (column.type != Scalar::uint8 && column.type != Scalar::uint16 && column.type != Scalar::uint32)) {
    document.source->fail(where + ": indices must be unsigned integers");
  }
  const Column wide = reshape_items(column, Scalar::uint32);
  const auto values = wide.values<u32>();
  if (const u64 bad = parallel_find(values.size(), [&](u64 i) { return values[i] >= vertices; });
      bad != values.size()) {
    document.source->fail(where + ": index " + std::to_string(bad) + " is " + std::to_string(values[bad]) +
                          ", but there are " + std::to_string(vertices) + " vertices");
  }
  return {values.begin(), values.end()};
}

}  // namespace

std::string custom_semantic(const std::string& name) {
  std::string semantic = "_" + name;
  for (char& c : semantic) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return semantic;
}

DrawMode mode_of(const GltfDocument& document, const Json& primitive) {
  const u64 mode = document.number(primitive, "mode", "a primitive", static_cast<u64>(DrawMode::triangles));
  if (mode > static_cast<u64>(DrawMode::triangle_fan))
    document.source->fail("a primitive has the unknown mode " + std::to_string(mode));
  return static_cast<DrawMode>(mode);
}

bool is_compressed(const GltfDocument& document, const Json& primitive) {
  bool plain = !primitive.value("extensions", Json::object()).contains("KHR_draco_mesh_compression") &&
               is_plain_accessor(document, primitive.at("attributes").at("POSITION")) &&
               (!primitive.contains("indices") || is_plain_accessor(document, primitive["indices"]));
  for_each_attribute(primitive, true, [&](const std::string& /*name*/, const Json& index) {
    plain = plain && is_plain_accessor(document, index);
  });
  return !plain;
}

Mesh read_primitive(const GltfDocument& document, const Json& primitive, const std::string& where, bool with_targets) {
  Mesh mesh;
  mesh.positions = read_accessor(document, primitive.at("attributes").at("POSITION"));
  if (mesh.positions.components != 3) document.source->fail(where + ": positions must be VEC3");
  if (mesh.positions.type != Scalar::float32) {
    mesh.positions =
        reshape_items(mesh.positions, mesh.positions.type == Scalar::uint32 ? Scalar::float64 : Scalar::float32);
  }
  mesh.positions.name = "position";
  for_each_attribute(primitive, with_targets, [&](const std::string& semantic, const Json& index) {
    Column& column = mesh.attributes.emplace_back(read_accessor(document, index));
    if (column.rows() != mesh.vertex_count())
      document.source->fail(where + ": " + quote(semantic) + " has another count than the positions");
    column.name = column_name(semantic);
    column.usage = usage_for(semantic);
    column.component_names.assign(column.components, semantic);
  });
  const bool triangles = mode_of(document, primitive) == DrawMode::triangles;
  Array<u32>& indices = (triangles ? mesh.faces : mesh.points).indices;
  indices = primitive.contains("indices") ? read_indices(document, primitive["indices"], where, mesh.vertex_count())
                                          : counting(mesh.vertex_count());
  if (triangles) indices.resize(indices.size() / 3 * 3);  // A renderer would not draw the rest either.
  return mesh;
}

}  // namespace meshweld::io
