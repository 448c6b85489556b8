#include "formats/gltf/primitive.hpp"

#include <map>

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
    document.source->fail(message("{}: indices must be unsigned integers", where));
  }
  const Column wide = reshape_items(column, Scalar::uint32);
  const auto values = wide.values<u32>();
  if (const u64 bad = parallel_find(values.size(), [&](u64 i) { return values[i] >= vertices; });
      bad != values.size()) {
    document.source->fail(message("{}: index {} is {}, but there are {} vertices", where, bad, values[bad], vertices));
  }
  return {values.begin(), values.end()};
}

}  // namespace

std::string custom_semantic(const std::string& name) {
  // Names that differ only in bytes that are not UTF-8 are written alike, and have to be seen as one.
  auto semantic = Json::parse(text_of(name)).get<std::string>();
  if (!semantic.starts_with('_')) semantic.insert(0, "_");
  for (char& c : semantic) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return semantic;
}

DrawMode mode_of(const GltfDocument& document, const Json& primitive) {
  const auto given = primitive.find("mode");
  if (given == primitive.end()) return DrawMode::triangles;
  const std::optional<u64> mode = whole_number(*given);
  if (!mode || *mode > static_cast<u64>(DrawMode::triangle_fan))
    document.source->fail(
        message("{}a primitive has the unknown mode {}", place_of(document.json, *given), quote(given->dump())));
  return static_cast<DrawMode>(*mode);
}

std::optional<u64> index_accessor_of(const GltfDocument& document, const Json& primitive) {
  if (!primitive.contains("indices")) return std::nullopt;
  return document.index_in("accessors", primitive.at("indices"));
}

u64 corner_count_of(const GltfDocument& document, const Json& primitive) {
  const Json& counted =
      primitive.contains("indices") ? primitive.at("indices") : primitive.at("attributes").at("POSITION");
  return accessor_shape(document, counted).rows;
}

std::vector<std::vector<PrimitivePlace>> group_by_vertices(const GltfDocument& document,
                                                           const std::vector<PrimitivePlace>& places, Targets targets) {
  std::vector<std::vector<PrimitivePlace>> groups;
  std::map<std::pair<u64, std::map<std::string, u64>>, std::size_t> group_of_accessors;
  for (const PrimitivePlace place : places) {
    const Json& primitive = place.in(document);
    const u64 positions = document.index_in("accessors", primitive.at("attributes").at("POSITION"));
    std::map<std::string, u64> attributes;
    for_each_attribute(primitive, targets, [&](const std::string& semantic, const Json& index) {
      attributes[semantic] = document.index_in("accessors", index);
    });
    const auto [entry, is_new] = group_of_accessors.try_emplace({positions, std::move(attributes)}, groups.size());
    if (is_new) groups.emplace_back();
    groups[entry->second].push_back(place);
  }
  return groups;
}

double vertex_bytes_of(const GltfDocument& document, const Json& primitive, Targets targets) {
  double bytes = accessor_shape(document, primitive.at("attributes").at("POSITION")).bytes();
  for_each_attribute(primitive, targets, [&](const std::string& /*semantic*/, const Json& index) {
    bytes += accessor_shape(document, index).bytes();
  });
  return bytes;
}

Mesh read_vertices(const GltfDocument& document, PrimitivePlace place, Targets targets) {
  const Json& primitive = place.in(document);
  Mesh mesh;
  mesh.positions = read_accessor(document, primitive.at("attributes").at("POSITION"));
  if (mesh.positions.components != 3) document.source->fail(message("{}: positions must be VEC3", place.text()));
  if (mesh.positions.type != Scalar::float32) {
    mesh.positions =
        reshape_items(mesh.positions, mesh.positions.type == Scalar::uint32 ? Scalar::float64 : Scalar::float32);
  }
  mesh.positions.name = "position";
  for_each_attribute(primitive, targets, [&](const std::string& semantic, const Json& index) {
    Column& column = mesh.attributes.emplace_back(read_accessor(document, index));
    if (column.rows() != mesh.vertex_count())
      document.source->fail(message("{}: {} has another count than the positions", place.text(), quote(semantic)));
    column.name = column_name(semantic);
    column.usage = usage_for(semantic);
    column.component_names.assign(column.components, semantic);
  });
  return mesh;
}

void read_elements(const GltfDocument& document, PrimitivePlace place, u64 vertex_count, Mesh& mesh) {
  const Json& primitive = place.in(document);
  Array<u32> indices = primitive.contains("indices")
                           ? read_indices(document, primitive.at("indices"), place.text(), vertex_count)
                           : counting(vertex_count);
  const bool draws_triangles = mode_of(document, primitive) == DrawMode::triangles;
  if (draws_triangles) indices.resize(indices.size() / 3 * 3);  // A renderer would not draw the rest either.
  Array<u32>& all = (draws_triangles ? mesh.faces : mesh.points).indices;
  if (all.empty()) {
    all = std::move(indices);
  } else {
    all.insert(all.end(), indices.begin(), indices.end());
  }
}

}  // namespace meshweld::io
