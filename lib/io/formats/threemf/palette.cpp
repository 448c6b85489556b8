#include "formats/threemf/palette.hpp"

#include <algorithm>
#include <cmath>

#include "base/print.hpp"
#include "formats/companions.hpp"
#include "formats/obj/materials.hpp"
#include "formats/threemf/attributes.hpp"
#include "mesh/attributes.hpp"
#include "system/digest.hpp"

namespace meshweld::io::threemf {
namespace {

u8 channel_byte(double channel) {
  return static_cast<u8>(std::nearbyint(std::fmin(std::fmax(channel, 0.0), 1.0) * full_colour(Scalar::uint8)));
}

Array<Colour> take_colour_bytes(std::vector<Column>& columns, Target& target) {
  const std::optional<Column> taken = take_colours(columns);
  if (!taken) return {};
  if (colours_as_bytes(*taken).type != Scalar::uint8) target.lose("more than 8 bits of a colour channel");
  const Column wide = reshape(*taken, Scalar::float64, 4, 1);
  const std::span<const double> channels = wide.values<double>();
  Array<Colour> colours(wide.rows());
  parallel_for(channels.size(), [&](u64 c) { colours[c / 4][c % 4] = channel_byte(channels[c]); });
  return colours;
}

std::optional<CornerColumn> take_uvs(Mesh& mesh, Target& target) {
  std::optional<CornerColumn> uvs = take_corner_attribute(mesh.faces, Usage::uv, 2, 3);
  if (std::optional<Column> of_vertices = take_attribute(mesh.attributes, Usage::uv, 2, 3))
    uvs = overlay(std::move(uvs), std::move(*of_vertices), mesh.faces.indices);
  if (!uvs) return uvs;
  const Stream stream = stream_of(uvs->values.view());
  const u64 rows = uvs->values.rows();
  if (uvs->values.components == 3 && parallel_find(rows, [&](u64 row) { return stream.number(row, 2) != 0; }) != rows)
    target.lose("the third part of uv");
  uvs->values = reshape(uvs->values, Scalar::float64, 2);
  return uvs;
}

bool says_more_than_colour(const Material& material) {
  const Material plain;
  return material.emission != plain.emission || material.metallic != plain.metallic ||
         material.roughness != plain.roughness || !material.normal_map.empty() || !material.emission_map.empty() ||
         !advanced_properties(material).empty();
}

}  // namespace

Palette::Palette(Mesh& mesh, Target& target)
    : mesh_(mesh),
      target_(target),
      face_colours_(take_colour_bytes(mesh.faces.attributes, target)),
      vertex_colours_(take_colour_bytes(mesh.attributes, target)),
      uvs_(take_uvs(mesh, target)) {
  for (Material& material : materials_of(mesh, target)) {
    const std::string name = material.name;
    defined_.try_emplace(name, std::move(material));
  }
  if (std::optional<CornerColumn> corners = take_corner_attribute(mesh.faces, Usage::color, 3, 4)) {
    std::vector<Column> values{std::move(corners->values)};
    corner_colours_ = take_colour_bytes(values, target);
    corner_colour_rows_ = std::move(corners->indices);
  }
  const bool has_other_colours = !vertex_colours_.empty() || !corner_colours_.empty();
  if (!face_colours_.empty() && has_other_colours) target.lose("face colours beside those of vertices");
}

Array<Properties> Palette::properties_of(std::size_t first_part, std::size_t end_part) {
  Array<Properties> all;
  bool loses_uvs = false;
  const u64 first_face = mesh_.parts[first_part].first_face;
  const u64 count = elements_of_part(mesh_, end_part - 1).end - first_face;
  for (std::size_t part = first_part; part < end_part; ++part) {
    const Range faces = elements_of_part(mesh_, part);
    Use* use = faces.begin != faces.end ? use_of(mesh_.parts[part].material) : nullptr;
    const bool has_texture = use != nullptr && use->texture.has_value();
    for (u64 face = faces.begin; face < faces.end; ++face) {
      if (uvs_ && !has_texture && uvs_->row(3 * face) != no_index) loses_uvs = true;
      const Properties properties = face_properties(face, use);
      if (properties.group == no_index) continue;
      all.resize(count, Properties{});
      all[face - first_face] = properties;
    }
  }
  if (loses_uvs) target_.lose("UVs without a texture");
  for (Properties& properties : all) {
    if (properties.group == no_index) properties = coloured({white, white, white});
  }
  return all;
}

Palette::Use* Palette::use_of(const std::string& name) {
  if (name.empty()) return nullptr;
  const auto [found, is_new] = uses_.try_emplace(name);
  Use& use = found->second;
  if (!is_new) return &use;
  if (const auto definition = defined_.find(name); definition != defined_.end()) {
    use.material = std::move(definition->second);
  } else if (!defined_.empty()) {
    target_.warn(message("the material {} is not defined", quote(name)));
  }
  use.material.name = name;
  if (says_more_than_colour(use.material)) target_.lose("what materials have besides a colour or a colour map");
  if (!use.material.colour_map.empty()) add_texture(use);
  return &use;
}

void Palette::add_texture(Use& use) {
  Texture map = std::move(use.material.colour_map);
  if (!uvs_) return target_.lose("textures on a mesh without UVs");
  const std::string key = map.bytes.empty() ? map.path.string() : digest_of(map.bytes).text();
  std::optional<std::string> bytes = std::exchange(map.bytes, {});
  if (!image_of_key_.contains(key)) {
    const References references = references_of(mesh_);
    if (bytes->empty()) bytes = references.read(map.path);
    if (!bytes) return target_.report_loss(message("the texture {}", references.explain(map.path)));
    const std::string_view extension = image_extension(*bytes);
    if (extension.empty()) return target_.lose("textures other than PNG and JPEG");
    image_of_key_[key] = images_.size();
    images_.push_back({message("3D/Textures/texture{}{}", images_.size() + 1, extension), std::move(*bytes)});
  }
  target_.lose("the names and colours of textured materials");
  use.texture = textures_.size();
  textures_.push_back({next_id_ + 1, image_of_key_[key], std::move(map)});
  next_id_ += 2;
}

Properties Palette::face_properties(u64 face, Use* use) {
  const std::optional<std::array<Colour, 3>> colours = colours_of(face);
  const bool is_tinted = colours && *colours != std::array{white, white, white};
  if (use != nullptr && use->texture) {
    if (const std::optional<Properties> properties = textured(face, textures_[*use->texture])) {
      if (is_tinted) target_.lose("the colours of textured faces");
      return *properties;
    }
    target_.lose("textures on faces without UVs");
  }
  if (use != nullptr && !is_tinted) return of_base_material(*use);
  if (use != nullptr) target_.lose("the materials of coloured faces");
  return colours ? coloured(*colours) : Properties{};
}

std::optional<std::array<Colour, 3>> Palette::colours_of(u64 face) const {
  if (corner_colours_.empty() && vertex_colours_.empty() && face_colours_.empty()) return std::nullopt;
  std::array colours{white, white, white};
  for (u64 c = 0; c < 3; ++c) {
    const u64 corner = 3 * face + c;
    const u64 row = corner_colour_rows_.empty() ? corner : corner_colour_rows_[corner];
    if (row < corner_colours_.size()) {
      colours[c] = corner_colours_[row];
    } else if (!vertex_colours_.empty()) {
      colours[c] = vertex_colours_[mesh_.faces.indices[corner]];
    } else if (!face_colours_.empty()) {
      colours[c] = face_colours_[face];
    }
  }
  return colours;
}

std::optional<Properties> Palette::textured(u64 face, TextureGroup& group) {
  if (!uvs_) return std::nullopt;
  const std::span<const double> numbers = std::as_const(uvs_->values).values<double>();
  Properties properties{group.id};
  for (u64 c = 0; c < 3; ++c) {
    const u64 row = uvs_->row(3 * face + c);
    if (2 * row >= numbers.size()) return std::nullopt;
    std::array<double, 2> uv{};
    for (u64 axis = 0; axis < 2; ++axis) {
      uv[axis] = numbers[2 * row + axis] * group.placement.scale[axis] + group.placement.offset[axis];
      if (!std::isfinite(uv[axis])) return std::nullopt;
    }
    const auto [entry, is_new] = group.entry_of_row.try_emplace(row, static_cast<u32>(group.uvs.size()));
    if (is_new) group.uvs.push_back(uv);
    properties.entries[c] = entry->second;
  }
  return properties;
}

Properties Palette::coloured(const std::array<Colour, 3>& colours) {
  if (colour_group_ == no_index) colour_group_ = next_id_++;
  Properties properties{colour_group_};
  for (std::size_t c = 0; c < 3; ++c) {
    const auto [entry, is_new] =
        entry_of_colour_.try_emplace(load<u32>(colours[c].data()), static_cast<u32>(colours_.size()));
    if (is_new) colours_.push_back(colours[c]);
    properties.entries[c] = entry->second;
  }
  return properties;
}

Properties Palette::of_base_material(Use& use) {
  if (base_group_ == no_index) base_group_ = next_id_++;
  if (use.base == no_index) {
    use.base = static_cast<u32>(bases_.size());
    bases_.push_back(&use.material);
  }
  return {base_group_, {use.base, use.base, use.base}};
}

void Palette::write_groups(Sink& sink) const {
  if (base_group_ != no_index) {
    sink.write(message("<basematerials id=\"{}\">\n", base_group_));
    for (const Material* material : bases_) {
      Colour colour{};
      std::ranges::transform(material->colour, colour.begin(), channel_byte);
      sink.write(message("<base name=\"{}\" displaycolor=\"{}\"/>\n", escape_xml(material->name), colour_text(colour)));
    }
    sink.write("</basematerials>\n");
  }
  if (colour_group_ != no_index) {
    sink.write(message("<m:colorgroup id=\"{}\">\n", colour_group_));
    for (const Colour& colour : colours_) sink.write(message("<m:color color=\"{}\"/>\n", colour_text(colour)));
    sink.write("</m:colorgroup>\n");
  }
  for (const TextureGroup& group : textures_) {
    const std::string& path = images_[group.image].name;
    sink.write(message("<m:texture2d id=\"{}\" path=\"/{}\" contenttype=\"image/{}\"{}/>\n", group.id - 1, path,
                       path.ends_with(".png") ? "png" : "jpeg",
                       group.placement.clamped ? R"( tilestyleu="clamp" tilestylev="clamp")" : ""));
    if (group.uvs.empty()) continue;
    sink.write(message("<m:texture2dgroup id=\"{}\" texid=\"{}\">\n", group.id, group.id - 1));
    for (const auto& [u, v] : group.uvs)
      sink.write(message("<m:tex2coord u=\"{}\" v=\"{}\"/>\n", to_text(u), to_text(v)));
    sink.write("</m:texture2dgroup>\n");
  }
}

}  // namespace meshweld::io::threemf
