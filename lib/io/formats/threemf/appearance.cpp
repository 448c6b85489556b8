#include "formats/threemf/appearance.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "mesh/columns.hpp"
#include "platform/progress.hpp"

namespace meshweld::io::threemf {
namespace {

Column colour_column(const Array<Colour>& colours) {
  const bool is_opaque = std::ranges::all_of(colours, [](const Colour& colour) { return colour[3] == white[3]; });
  const u32 channels = is_opaque ? 3 : 4;
  Column column = new_column("color", Scalar::uint8, channels, colours.size());
  parallel_for(colours.size(), [&](u64 row) { std::memcpy(&column.data[row * channels], &colours[row], channels); });
  return column;
}

}  // namespace

Appearance::Appearance(const Project& project, const Source& source, std::set<std::string>& left_out)
    : project_(project), package_(source), left_out_(left_out) {}

Look Appearance::look_of(const Object& object, const Geometry& geometry) {
  Look look;
  if (object.properties.empty() && object.default_properties.group == no_index) return look;
  const u64 faces = geometry.mesh.faces.size();
  for (u64 face = 0; face < faces; ++face) {
    Properties properties = object.default_properties;
    const FaceSource source = object.properties.empty() ? FaceSource{} : geometry.sources[face];
    if (source.triangle != no_index && object.properties[source.triangle].entries[0] != no_index) {
      const Properties& own = object.properties[source.triangle];
      if (own.group != no_index) properties.group = own.group;
      for (std::size_t c = 0; c < 3; ++c) properties.entries[c] = own.entries[source.corners[c]];
    }
    const u32 material = paint_face(project_.models[object.model], properties, face, 3 * faces, look);
    if (face == 0) look.runs[0].material = material;
    if (material != look.runs.back().material) look.runs.push_back({face, material});
  }
  return look;
}

u32 Appearance::paint_face(const Model& model, const Properties& properties, u64 face, u64 corner_count, Look& look) {
  using Kind = PropertyGroup::Kind;
  if (properties.group == no_index) return no_index;
  const auto found = model.groups.find(properties.group);
  if (found != model.groups.end() && found->second.kind == Kind::other) return no_index;
  const auto size_of_group = [](const PropertyGroup& group) {
    return group.kind == Kind::texture_coordinates ? group.uvs.size() : group.colours.size();
  };
  if (found == model.groups.end() || std::ranges::max(properties.entries) >= size_of_group(found->second)) {
    left_out_.insert("properties that the file names but does not define");
    return no_index;
  }

  const PropertyGroup& group = found->second;
  if (group.kind == Kind::base_materials) return base_material(group, properties.entries[0]);
  if (group.kind == Kind::colours) {
    look.colours.resize(corner_count, white);
    for (u64 c = 0; c < 3; ++c) look.colours[3 * face + c] = group.colours[properties.entries[c]];
    return no_index;
  }
  look.uv_rows.resize(corner_count, no_index);
  const u32 first_row = first_uv_row(group);
  for (u64 c = 0; c < 3; ++c) look.uv_rows[3 * face + c] = first_row + properties.entries[c];
  return texture_material(model, group.texture);
}

u32 Appearance::base_material(const PropertyGroup& group, u32 entry) {
  const auto [found, is_new] = material_of_base_.try_emplace({&group, entry}, static_cast<u32>(materials_.size()));
  if (is_new) {
    Material& material = materials_.emplace_back();
    material.name = names_.take(group.names[entry]);
    for (std::size_t c = 0; c < white.size(); ++c)
      material.colour[c] = group.colours[entry][c] / full_colour(Scalar::uint8);
  }
  return found->second;
}

u32 Appearance::texture_material(const Model& model, u32 id) {
  const auto texture = model.textures.find(id);
  const TextureResource* resource = texture != model.textures.end() ? &texture->second : nullptr;
  const auto [found, is_new] = material_of_texture_.try_emplace(resource, no_index);
  if (!is_new) return found->second;
  if (resource == nullptr || !package_.has(resource->path)) {
    left_out_.insert("textures that the file names but does not hold");
    return no_index;
  }
  const Stage stage(0);
  found->second = static_cast<u32>(materials_.size());
  Material& material = materials_.emplace_back();
  material.name = names_.take(std::filesystem::path(resource->path).stem().string());
  material.colour_map.bytes = package_.read(resource->path).text();
  material.colour_map.clamped = resource->clamped;
  return found->second;
}

u32 Appearance::first_uv_row(const PropertyGroup& group) {
  const auto [found, is_new] = first_uv_rows_.try_emplace(&group, static_cast<u32>(uvs_.size()));
  if (is_new) uvs_.insert(uvs_.end(), group.uvs.begin(), group.uvs.end());
  if (uvs_.size() > max_vertices) fail(ErrorCode::too_large, "more UVs than the limit of {}", max_vertices);
  return found->second;
}

Column Appearance::uvs() const { return make_column("uv", {uvs_.data(), uvs_.size(), Scalar::float64, 2}); }

void add_corner_colours(Mesh& mesh, const Array<Colour>& colours) {
  const Array<u32>& vertices = mesh.faces.indices;
  const auto all_corners = [&](const auto& test) {
    return parallel_find(colours.size(), [&](u64 corner) { return !test(corner); }) == colours.size();
  };
  if (all_corners([&](u64 corner) { return colours[corner] == colours[corner - corner % 3]; })) {
    Array<Colour> of_face(mesh.faces.size());
    for (u64 face = 0; face < of_face.size(); ++face) of_face[face] = colours[3 * face];
    mesh.faces.attributes.push_back(colour_column(of_face));
    return;
  }
  Array<Colour> of_vertex(mesh.vertex_count(), white);
  for (u64 corner = 0; corner < colours.size(); ++corner) of_vertex[vertices[corner]] = colours[corner];
  if (all_corners([&](u64 corner) { return colours[corner] == of_vertex[vertices[corner]]; })) {
    mesh.attributes.push_back(colour_column(of_vertex));
  } else {
    mesh.faces.corner_attributes.push_back({colour_column(colours)});
  }
}

}  // namespace meshweld::io::threemf
