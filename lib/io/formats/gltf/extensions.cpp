#include "formats/gltf/extensions.hpp"

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/decompress.hpp"
#include "formats/gltf/primitive.hpp"

namespace meshweld::io {
namespace {

constexpr const char* is_compressed = "is compressed";

bool compresses(std::string_view extension) {
  return is_one_of(extension, {draco_extension, meshopt_extensions[0], meshopt_extensions[1]});
}

/// Those that neither fill accessors nor hold vertex numbers.
bool leaves_vertices_alone(std::string_view extension) {
  for (const char* family :
       {"KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_", "EXT_lights_", "KHR_xmp"}) {
    if (extension.starts_with(family)) return true;
  }
  return is_one_of(extension, {"KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_animation_pointer",
                               "KHR_node_visibility", "CESIUM_RTC"});
}

bool always_goes_by_vertex_numbers(std::string_view extension) {
  return is_one_of(extension, {"CESIUM_primitive_outline", "EXT_mesh_manifold", "EXT_mesh_primitive_restart",
                               "EXT_mesh_primitive_edge_visibility"});
}

bool goes_by_vertex_numbers(std::string_view extension, const Json& content) {
  if (extension == "EXT_structural_metadata") return content.contains("propertyAttributes");
  if (extension != "EXT_mesh_features") return always_goes_by_vertex_numbers(extension);
  const auto is_vertex_number = [](const Json& ids) { return !ids.contains("attribute") && !ids.contains("texture"); };
  const Json& feature_ids = list_in(content, "featureIds");
  return std::any_of(feature_ids.begin(), feature_ids.end(), is_vertex_number);
}

bool is_understood(std::string_view extension) {
  return leaves_vertices_alone(extension) || compresses(extension) || always_goes_by_vertex_numbers(extension) ||
         is_one_of(extension, {"EXT_mesh_features", "EXT_structural_metadata"});
}

/// Extensions may have extensions of their own.
void add_extension_names(const Json& owner, std::vector<std::string>& names) {
  for (const auto& item : object_in(owner, "extensions").items()) {
    if (!leaves_vertices_alone(item.key())) names.push_back(item.key());
    add_extension_names(item.value(), names);
  }
}

std::string needs(const std::string& extension) { return message("needs the extension {}", quote(extension)); }

std::vector<const Json*> accessors_of(const GltfDocument& document, const Json& primitive) {
  std::vector<const Json*> accessors{&document.entry("accessors", primitive.at("attributes").at("POSITION"))};
  if (primitive.contains("indices")) accessors.push_back(&document.entry("accessors", primitive.at("indices")));
  for_each_attribute(primitive, Targets::included, [&](const std::string& /*semantic*/, const Json& index) {
    accessors.push_back(&document.entry("accessors", index));
  });
  return accessors;
}

}  // namespace

bool extends_material(std::string_view extension) {
  return extension.starts_with("KHR_materials_") && extension != "KHR_materials_variants";
}

GeometryExtensions::GeometryExtensions(const GltfDocument& document) : document_(document) {
  for (const Json& entry : list_in(document.json, "extensionsRequired")) {
    const auto& name = text_in(entry);
    if (!is_understood(name)) required_.insert(name);
  }
}

std::vector<std::string> GeometryExtensions::unknown_on(const Json& mesh, const Json& primitive) {
  std::vector<std::string> names;
  add_extension_names(mesh, names);
  add_extension_names(primitive, names);
  std::erase_if(names, is_understood);
  return names;
}

/// Those on the accessor, on its views and on their buffers.
std::vector<std::string> GeometryExtensions::extensions_of_data(const Json& accessor) const {
  std::vector<std::string> names;
  const Json& sparse = object_in(accessor, "sparse");
  for (const Json* owner : {&accessor, &sparse, &object_in(sparse, "indices"), &object_in(sparse, "values")}) {
    add_extension_names(*owner, names);
    if (!owner->contains("bufferView")) continue;
    const Json& view = document_.entry("bufferViews", owner->at("bufferView"));
    add_extension_names(view, names);
    add_extension_names(document_.entry("buffers", view.at("buffer")), names);
  }
  return names;
}

/// `unknown` are the extensions on the accessor's primitive.
std::optional<std::string> GeometryExtensions::why_unreadable(const Json& accessor,
                                                              const std::vector<std::string>& unknown) const {
  const bool has_data = accessor.contains("bufferView") || accessor.contains("sparse");
  for (const std::string& extension : extensions_of_data(accessor)) {
    if (compresses(extension)) return is_compressed;
    if (required_.contains(extension) || !has_data) return needs(extension);
  }
  // glTF lets any extension fill an accessor that has no data.
  if (!has_data && !unknown.empty()) return needs(unknown.front());
  if (!has_data && !required_.empty()) return needs(*required_.begin());

  const bool is_small_matrix = is_one_of(accessor.value("type", ""), {"MAT2", "MAT3"});
  if (is_small_matrix && accessor.value("componentType", Json()) != component_type_for(Scalar::float32))
    return "has matrices with padded columns";
  return std::nullopt;
}

std::optional<std::string> GeometryExtensions::why_unreadable(const Json& mesh, const Json& primitive) const {
  if (object_in(primitive, "extensions").contains(draco_extension)) return is_compressed;
  const std::vector<std::string> unknown = unknown_on(mesh, primitive);
  for (const std::string& extension : unknown) {
    if (required_.contains(extension)) return needs(extension);
  }
  for (const Json* accessor : accessors_of(document_, primitive)) {
    if (auto reason = why_unreadable(*accessor, unknown)) return reason;
  }
  return std::nullopt;
}

std::optional<std::string> GeometryExtensions::why_fixed(const Json& mesh, const Json& primitive) const {
  if (auto reason = why_unreadable(mesh, primitive)) return reason;
  for (const Json* owner : {&mesh, &primitive}) {
    for (const auto& item : object_in(*owner, "extensions").items()) {
      if (goes_by_vertex_numbers(item.key(), item.value()))
        return message("has {}, which goes by vertex numbers", item.key());
    }
  }
  for (const Json* accessor : accessors_of(document_, primitive)) {
    const std::vector<std::string> extensions = extensions_of_data(*accessor);
    if (!extensions.empty()) return message("has data with the extension {}", quote(extensions.front()));
  }
  return std::nullopt;
}

}  // namespace meshweld::io
