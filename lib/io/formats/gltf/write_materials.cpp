#include <algorithm>
#include <cmath>
#include <span>

#include "base/number.hpp"
#include "file/companions.hpp"
#include "formats/gltf/materials.hpp"

namespace meshweld::io {
namespace {

constexpr const char* emissive_strength = "KHR_materials_emissive_strength";
constexpr const char* texture_transform = "KHR_texture_transform";

/// NaN becomes 0.
double from_zero_to_one(double value) { return std::fmin(std::fmax(value, 0.0), 1.0); }

double finite_or(double value, double otherwise) { return is_finite(value) ? value : otherwise; }

constexpr std::array sampler_keys{"wrapS", "wrapT", "magFilter", "minFilter"};

/// In the order of `sampler_keys`. A code that glTF does not know becomes 0.
std::array<int, 4> sampler_codes(const Texture& texture) {
  constexpr std::array wrappings{gl::clamp_to_edge, gl::mirrored_repeat, gl::repeat};
  constexpr std::array filters{gl::nearest, gl::linear, 9984, 9985, 9986, 9987};  // The last four have mipmaps.
  const auto if_among = [](int code, std::span<const int> known, int otherwise) {
    return std::ranges::find(known, code) != known.end() ? code : otherwise;
  };
  const Sampler& sampler = texture.sampler;
  const int wrapping = texture.clamped ? gl::clamp_to_edge : 0;
  return {if_among(sampler.wrap_s, wrappings, wrapping), if_among(sampler.wrap_t, wrappings, wrapping),
          if_among(sampler.mag_filter, std::span(filters).first(2), 0), if_among(sampler.min_filter, filters, 0)};
}

void add_alpha_mode(Json& entry, const Material& material) {
  const bool blends_by_colour = material.alpha_mode == AlphaMode::by_colour && from_zero_to_one(material.colour[3]) < 1;
  if (material.alpha_mode == AlphaMode::blend || blends_by_colour) entry["alphaMode"] = "BLEND";
  if (material.alpha_mode != AlphaMode::mask) return;
  entry["alphaMode"] = "MASK";
  const double usual_cutoff = Material{}.alpha_cutoff;
  const double cutoff = std::max(finite_or(material.alpha_cutoff, usual_cutoff), 0.0);
  if (cutoff != usual_cutoff) entry["alphaCutoff"] = cutoff;
}

}  // namespace

MaterialWriter::MaterialWriter(GltfDocument& document, const Mesh& mesh, std::vector<Material> materials,
                               unsigned uv_sets, Target& target)
    : document_(document),
      target_(target),
      references_(references_of(mesh)),
      materials_(std::move(materials)),
      uv_sets_(uv_sets) {
  for (std::size_t m = 0; m < materials_.size(); ++m) definition_of_name_.emplace(materials_[m].name, m);
}

std::optional<u64> MaterialWriter::number_of(const std::string& name, bool has_clear_vertices) {
  if (name.empty() && !has_clear_vertices) return std::nullopt;
  const auto definition = definition_of_name_.find(name);
  const Material plain{name};
  const Material& material = definition != definition_of_name_.end() ? materials_[definition->second] : plain;
  const bool blends = has_clear_vertices && material.alpha_mode == AlphaMode::by_colour;
  const auto [entry, is_new] = material_of_use_.try_emplace({name, blends}, material_of_use_.size());
  if (!is_new) return entry->second;

  if (&material == &plain && !name.empty() && !materials_.empty())
    target_.warn(message("the material {} is not defined", quote(name)));
  Json described = describe(material);
  if (name.empty()) described.erase("name");
  if (blends) described["alphaMode"] = "BLEND";
  return document_.add("materials", std::move(described));
}

Json MaterialWriter::describe(const Material& material) {
  std::array<double, 4> colour = material.colour;
  for (double& channel : colour) channel = from_zero_to_one(channel);
  if (colour != material.colour) target_.lose("material colours outside 0 to 1");
  Json pbr;
  pbr["baseColorFactor"] = colour;
  pbr["metallicFactor"] = from_zero_to_one(material.metallic);
  pbr["roughnessFactor"] = from_zero_to_one(material.roughness);
  add_map(pbr, "baseColorTexture", material.colour_map);
  add_map(pbr, "metallicRoughnessTexture", material.metallic_roughness_map);

  Json entry;
  entry["name"] = material.name;
  entry["pbrMetallicRoughness"] = std::move(pbr);
  entry["emissiveFactor"] = nullptr;  // It comes before the maps, but depends on one.
  add_map(entry, "normalTexture", material.normal_map);
  add_map(entry, "occlusionTexture", material.occlusion_map);
  add_extensions(entry, material);
  add_emission(entry, material);
  add_alpha_mode(entry, material);
  if (material.double_sided) entry["doubleSided"] = true;
  return entry;
}

void MaterialWriter::add_emission(Json& entry, const Material& material) {
  add_map(entry, "emissiveTexture", material.emission_map);
  std::array<double, 3> emission = material.emission;
  for (double& channel : emission) channel = channel > 0 ? finite_or(channel, 1) : 0;
  const double strongest = std::ranges::max(emission);
  if (strongest == 0 && entry.contains("emissiveTexture")) emission = {1, 1, 1};  // glTF multiplies the map by it.
  if (strongest > 1) {
    for (double& channel : emission) channel /= strongest;
    entry["extensions"][emissive_strength] = Json::object({{"emissiveStrength", strongest}});
    extensions_.insert(emissive_strength);
  }
  entry["emissiveFactor"] = emission;
}

void MaterialWriter::add_extensions(Json& entry, const Material& material) {
  if (material.extensions.empty()) return;
  Json all = Json::parse(material.extensions, nullptr, false);
  if (target_.only_geometry || !all.is_object()) return target_.lose("material extensions");
  for_each_extension_map(all, [&](const std::string& key, Json& map) {
    const u64 number = whole_number(map).value_or(material.extension_maps.size());
    map = number < material.extension_maps.size() ? describe_map(key, material.extension_maps[number]) : Json();
  });
  for (const auto& [name, content] : all.items()) {
    Json kept = Json::object();
    for (const auto& [key, value] : content.items()) {
      if (!value.is_null()) kept[key] = value;
    }
    entry["extensions"][name] = std::move(kept);
    extensions_.insert(name);
  }
}

void MaterialWriter::add_map(Json& owner, const std::string& key, const Texture& texture) {
  Json info = describe_map(key, texture);
  if (!info.is_null()) owner[key] = std::move(info);
}

/// Null for a map that cannot be written.
Json MaterialWriter::describe_map(const std::string& key, const Texture& texture) {
  if (texture.empty()) return {};
  if (target_.only_geometry || texture.uv_set >= uv_sets_) {
    target_.lose(target_.only_geometry ? "textures" : "textures on a mesh without UVs");
    return {};
  }
  const std::optional<u64> image = image_number(texture);
  if (!image) return {};
  Json info;
  info["index"] = texture_number(*image, texture);
  if (texture.uv_set != 0) info["texCoord"] = texture.uv_set;
  const double strength = finite_or(texture.strength, 1);
  if (strength != 1 && key == "occlusionTexture") info["strength"] = from_zero_to_one(strength);
  if (strength != 1 && lower(key).ends_with("normaltexture")) info["scale"] = strength;
  if (const UvLookup lookup = UvLookup::of(texture); lookup.transforms())
    info["extensions"][texture_transform] = describe_transform(lookup);
  return info;
}

Json MaterialWriter::describe_transform(const UvLookup& lookup) {
  extensions_.insert(texture_transform);
  Json transform;
  transform["offset"] = std::array{finite_or(lookup.offset[0], 0), finite_or(lookup.offset[1], 0)};
  if (lookup.rotation != 0) transform["rotation"] = finite_or(lookup.rotation, 0);
  transform["scale"] = std::array{finite_or(lookup.scale[0], 1), finite_or(lookup.scale[1], 1)};
  return transform;
}

u64 MaterialWriter::texture_number(u64 image, const Texture& texture) {
  const std::array<int, 4> codes = sampler_codes(texture);
  const auto [known, is_new] =
      texture_of_image_and_codes_.try_emplace({image, codes}, texture_of_image_and_codes_.size());
  if (!is_new) return known->second;

  Json sampler;
  for (std::size_t k = 0; k < codes.size(); ++k) {
    if (codes[k] != 0) sampler[sampler_keys[k]] = codes[k];
  }
  Json entry;
  if (document_.json["images"][image]["mimeType"] == "image/webp") {
    entry["extensions"][webp_extension]["source"] = image;
    if (extensions_.insert(webp_extension).second) document_.add("extensionsRequired", webp_extension);
  } else {
    entry["source"] = image;
  }
  if (!sampler.is_null()) {
    if (!sampler_of_codes_.contains(codes)) sampler_of_codes_[codes] = document_.add("samplers", std::move(sampler));
    entry["sampler"] = sampler_of_codes_[codes];
  }
  return document_.add("textures", std::move(entry));
}

std::optional<u64> MaterialWriter::image_number(const Texture& texture) {
  if (!texture.bytes.empty()) return add_image(texture.bytes);
  const auto [entry, is_new] = image_of_file_.try_emplace(texture.path);
  if (!is_new) return entry->second;
  if (const std::optional<std::string> bytes = references_.read(texture.path)) {
    entry->second = add_image(*bytes);
  } else {
    target_.report_loss(message("the texture {}", references_.explain(texture.path)));
  }
  return entry->second;
}

std::optional<u64> MaterialWriter::add_image(const std::string& bytes) {
  const std::string_view extension = image_extension(bytes);
  if (!is_one_of(extension, {".png", ".jpg", ".webp"})) {
    target_.lose("textures other than PNG, JPEG and WebP");
    return std::nullopt;
  }
  const auto [known, is_new] = image_of_bytes_.try_emplace(bytes, image_of_bytes_.size());
  if (!is_new) return known->second;
  Json entry;
  entry["bufferView"] = document_.add("bufferViews", document_.add_view(0, bytes));
  entry["mimeType"] = image_media_type(bytes);
  return document_.add("images", std::move(entry));
}

}  // namespace meshweld::io
