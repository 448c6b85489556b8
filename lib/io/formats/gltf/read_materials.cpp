#include "formats/gltf/extensions.hpp"
#include "formats/gltf/materials.hpp"
#include "formats/gltf/uri.hpp"

namespace meshweld::io {
namespace {

/// Those that have an image, the colour map first.
std::vector<Texture*> maps_of(Material& material) {
  std::vector<Texture*> maps{&material.colour_map, &material.normal_map, &material.emission_map,
                             &material.metallic_roughness_map, &material.occlusion_map};
  for (Texture& map : material.extension_maps) maps.push_back(&map);
  std::erase_if(maps, [](const Texture* map) { return map->empty(); });
  return maps;
}

/// The first map's set changes places with set 0. Its transform goes into the UVs if all the maps on them share it.
UvLookup take_main_lookup(Material& material) {
  const std::vector<Texture*> maps = maps_of(material);
  if (maps.empty()) return {};
  const UvLookup first = UvLookup::of(*maps.front());
  const bool is_shared = std::ranges::all_of(
      maps, [&](const Texture* map) { return map->uv_set != first.set || UvLookup::of(*map) == first; });
  for (Texture* map : maps) {
    if (map->uv_set != first.set) {
      if (map->uv_set == 0) map->uv_set = first.set;
      continue;
    }
    map->uv_set = 0;
    if (!is_shared) continue;
    map->scale = {1, 1};
    map->offset = {};
    map->rotation = 0;
  }
  return is_shared ? first : UvLookup{first.set};
}

AlphaMode alpha_mode_named(const std::string& name) {
  if (name == "MASK") return AlphaMode::mask;
  return name == "BLEND" ? AlphaMode::blend : AlphaMode::opaque;
}

class MaterialReader {
 public:
  MaterialReader(const GltfDocument& document, std::vector<std::string>& left_out)
      : document_(document), left_out_(left_out), image_budget_(document) {}

  Material read(const Json& from) {
    const Json& pbr = object_in(from, "pbrMetallicRoughness");
    Material material{names_.take(from.value("name", ""))};
    material.colour = pbr.value("baseColorFactor", material.colour);
    material.emission = from.value("emissiveFactor", material.emission);
    material.metallic = pbr.value("metallicFactor", 1.0);
    material.roughness = pbr.value("roughnessFactor", 1.0);
    material.double_sided = from.value("doubleSided", false);
    material.alpha_mode = alpha_mode_named(from.value("alphaMode", ""));
    material.alpha_cutoff = from.value("alphaCutoff", material.alpha_cutoff);
    material.colour_map = read_map(object_in(pbr, "baseColorTexture"));
    read_specular_glossiness(object_in(from, "extensions"), material);
    if (material.alpha_mode == AlphaMode::opaque) material.colour[3] = 1;

    material.normal_map = read_map(object_in(from, "normalTexture"));
    material.metallic_roughness_map = read_map(object_in(pbr, "metallicRoughnessTexture"));
    material.occlusion_map = read_map(object_in(from, "occlusionTexture"));
    // Here such a map is dark, but in a `Material` it would glow.
    if (material.emission != std::array<double, 3>{}) {
      material.emission_map = read_map(object_in(from, "emissiveTexture"));
    } else if (from.contains("emissiveTexture")) {
      add_once(left_out_, "emission maps with a factor of zero");
    }
    read_extensions(object_in(from, "extensions"), material);
    return material;
  }

 private:
  /// A viewer that knows this extension shows it in place of the usual colour.
  void read_specular_glossiness(const Json& extensions, Material& material) {
    constexpr const char* name = "KHR_materials_pbrSpecularGlossiness";
    if (!extensions.contains(name)) return;
    const Json& from = object_in(extensions, name);
    material.colour = from.value("diffuseFactor", Material{}.colour);
    material.colour_map = read_map(object_in(from, "diffuseTexture"));
    material.metallic = 0;
    material.roughness = 1 - from.value("glossinessFactor", 1.0);
  }

  /// In the text, each map is its number among the material's `extension_maps`.
  void read_extensions(const Json& all, Material& material) {
    Json kept = Json::object();
    for (const auto& [name, content] : all.items()) {
      if (extends_material(name)) kept[name] = content;
    }
    if (kept.empty()) return;
    for_each_extension_map(kept, [&](const std::string& /*key*/, Json& map) {
      material.extension_maps.push_back(read_map(map));
      map = material.extension_maps.size() - 1;
    });
    material.extensions = text_of(kept);
  }

  Texture read_map(const Json& info) {
    if (info.empty()) return {};
    const Json& entry = document_.entry("textures", info.at("index"));
    const Json& owner = entry.contains("source") ? entry : object_in(object_in(entry, "extensions"), webp_extension);
    if (!owner.contains("source")) return {};
    Texture texture = read_image(document_.entry("images", owner.at("source")));
    if (texture.empty()) return texture;
    if (entry.contains("sampler")) {
      const Json& sampler = document_.entry("samplers", entry.at("sampler"));
      const auto code = [&](const char* key) {
        return static_cast<int>(document_.number(sampler, key, "a sampler", 0));
      };
      texture.sampler = {code("wrapS"), code("wrapT"), code("magFilter"), code("minFilter")};
      texture.clamped = texture.sampler.wrap_s == gl::clamp_to_edge && texture.sampler.wrap_t == gl::clamp_to_edge;
    }
    texture.strength = info.value("scale", info.value("strength", 1.0));

    const Json& transform = object_in(object_in(info, "extensions"), "KHR_texture_transform");
    const u64 set = document_.number(info, "texCoord", "a map", 0);
    texture.uv_set = static_cast<unsigned>(document_.number(transform, "texCoord", "a map", set));
    texture.scale = transform.value("scale", texture.scale);
    texture.rotation = transform.value("rotation", texture.rotation);
    texture.offset = transform.value("offset", texture.offset);
    texture.offset[1] = flipped_v_offset(texture.offset[1], texture.scale[1]);
    return texture;
  }

  Texture read_image(const Json& image) {
    if (image.contains("bufferView")) {
      const std::string_view bytes = document_.view_bytes(image.at("bufferView"));
      return may_copy(bytes) ? Texture{{}, std::string(bytes)} : Texture{};
    }
    if (!image.contains("uri")) return {};
    const auto& uri = text_in(image.at("uri"));
    if (is_data_uri(uri)) {
      if (!may_copy(uri)) return {};
      if (auto bytes = decode_data_uri(uri)) return {{}, std::move(*bytes)};
    } else if (const auto path = uri_to_path(uri); path && !path->empty()) {
      return {document_.references().locate(*path), {}};
    }
    add_once(left_out_, "images that are neither local files nor valid base64");
    return {};
  }

  /// Each map holds its own copy of an embedded image.
  bool may_copy(std::string_view bytes) {
    if (image_budget_.try_take(static_cast<double>(bytes.size()))) return true;
    add_once(left_out_, "the maps past the limit on memory");
    return false;
  }

  const GltfDocument& document_;
  std::vector<std::string>& left_out_;
  MemoryBudget image_budget_;
  MaterialNames names_;
};

}  // namespace

std::vector<UvLookup> read_materials(const GltfDocument& document, Origin& origin, std::vector<std::string>& left_out) {
  MaterialReader reader(document, left_out);
  const Json& entries = list_in(document.json, "materials");
  origin.materials.reserve(entries.size());
  std::vector<UvLookup> lookups;
  for (const Json& entry : entries) {
    origin.materials.push_back(reader.read(entry));
    lookups.push_back(take_main_lookup(origin.materials.back()));
  }
  return lookups;
}

}  // namespace meshweld::io
