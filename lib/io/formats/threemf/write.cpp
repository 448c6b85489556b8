// A new 3MF file from a mesh: an object and a build item for each of its objects.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/print.hpp"
#include "file/companions.hpp"
#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/threemf/attributes.hpp"
#include "formats/threemf/geometry.hpp"
#include "formats/threemf/project.hpp"
#include "formats/threemf/rows.hpp"
#include "formats/threemf/threemf.hpp"
#include "mesh/apply.hpp"
#include "mesh/attributes.hpp"
#include "mesh/bulk.hpp"
#include "mesh/rounding.hpp"
#include "ops/solid_objects.hpp"
#include "platform/progress.hpp"
#include "scene/materials.hpp"
#include "system/digest.hpp"

namespace meshweld::io::threemf {
namespace {

// ---- Colours, textures and materials ----
//
// Turns the colours, UVs and materials of a mesh into the property groups of a new file.

/// A triangle has one property: a texture if it can, or else colours, or else a base material.
class Palette {
 public:
  /// Takes the colours and UVs out of a mesh of triangles.
  Palette(Mesh& mesh, Target& target);

  /// Those of the faces in some parts: one for each, or none if all are plain. Plain ones among others become white,
  /// since they would otherwise take on the object's property.
  Array<Properties> properties_of(std::size_t first_part, std::size_t end_part);

  /// The groups that those named, with ids from 1.
  void write_groups(Sink& sink) const;
  [[nodiscard]] u32 first_free_id() const { return next_id_; }
  [[nodiscard]] bool needs_material_extension() const { return colour_group_ != no_index || !textures_.empty(); }
  std::vector<NewPart> take_images() { return std::move(images_); }

 private:
  struct TextureGroup {
    u32 id;  ///< The texture has the id before it.
    std::size_t image;
    Texture placement;  ///< Without the image.
    std::unordered_map<u64, u32> entry_of_row{};
    std::vector<std::array<double, 2>> uvs{};
  };

  /// A material of the mesh, and what has been made of it.
  struct Use {
    Material material;
    u32 base = no_index;
    std::optional<std::size_t> texture{};
  };

  Use* use_of(const std::string& name);
  void add_texture(Use& use);
  Properties face_properties(u64 face, Use* use);
  [[nodiscard]] std::optional<std::array<Colour, 3>> colours_of(u64 face) const;
  std::optional<Properties> textured(u64 face, TextureGroup& group);
  Properties coloured(const std::array<Colour, 3>& colours);
  Properties of_base_material(Use& use);

  const Mesh& mesh_;
  Target& target_;
  References references_ = references_of(mesh_);
  std::map<std::string, Material> defined_;
  std::map<std::string, Use> uses_;
  Array<Colour> face_colours_;
  Array<Colour> vertex_colours_;
  Array<Colour> corner_colours_;
  Array<u32> corner_colour_rows_;
  std::optional<CornerColumn> uvs_;  ///< Two doubles a row.

  u32 next_id_ = 1;
  u32 base_group_ = no_index;
  u32 colour_group_ = no_index;
  std::vector<const Material*> bases_;
  std::unordered_map<u32, u32> entry_of_colour_;
  std::vector<Colour> colours_;
  std::vector<TextureGroup> textures_;
  std::vector<NewPart> images_;
  std::map<std::string, std::size_t> image_of_key_;  ///< By its path, or by a digest of its bytes.
};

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

std::string sampler_attributes(const Texture& texture) {
  std::string text;
  const auto add = [&](const char* attribute, int code) {
    const auto* found = std::ranges::find(sampler_words, code, &std::pair<std::string_view, int>::second);
    if (found != sampler_words.end()) text += message(R"( {}="{}")", attribute, found->first);
  };
  const auto [along_u, along_v] = texture.wrapping();
  const auto is_filter = [](int code) { return code == gl::nearest || code == gl::linear; };
  if (!is_filter(along_u)) add("tilestyleu", along_u);
  if (!is_filter(along_v)) add("tilestylev", along_v);
  if (is_filter(texture.sampler.mag_filter)) add("filter", texture.sampler.mag_filter);
  return text;
}

bool says_more_than_colour(const Material& material) {
  const Material plain;
  return material.emission != plain.emission || material.metallic != plain.metallic ||
         material.roughness != plain.roughness || !material.normal_map.empty() || !material.emission_map.empty() ||
         !advanced_properties(material).empty();
}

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
    if (bytes->empty()) bytes = references_.read(map.path);
    if (!bytes) return target_.report_loss(message("the texture {}", references_.explain(map.path)));
    const std::string_view extension = image_extension(*bytes);
    if (extension != ".png" && extension != ".jpg") return target_.lose("textures other than PNG and JPEG");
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
                       path.ends_with(".png") ? "png" : "jpeg", sampler_attributes(group.placement)));
    if (group.uvs.empty()) continue;
    sink.write(message("<m:texture2dgroup id=\"{}\" texid=\"{}\">\n", group.id, group.id - 1));
    for (const auto& [u, v] : group.uvs)
      sink.write(message("<m:tex2coord u=\"{}\" v=\"{}\"/>\n", to_text(u), to_text(v)));
    sink.write("</m:texture2dgroup>\n");
  }
}

// ---- The model ----

/// Vertices that are not finite keep their numbers and move to the origin. The triangles at them go.
void remove_non_finite(Mesh& mesh, Target& target) {
  if (!drop_elements_at_no_place(mesh)) return;
  target.lose("positions that are not finite, and the faces at them");
  const Positions positions(mesh.positions.view());
  const u64 count = mesh.vertex_count();
  const u64 row_size = mesh.positions.view().row_size();
  for (u64 vertex = 0; vertex < count; ++vertex) {
    if (!is_finite(positions[vertex])) std::memset(&mesh.positions.data[vertex * row_size], 0, row_size);
  }
}

/// Readers hold coordinates in floats, and the 3MF Consortium's lib3mf refuses any above a limit. Returns the attribute
/// that puts the object's build item back in place, if it needs one.
std::string move_near_origin(Mesh& object, const Target& target) {
  constexpr double largest_read = 1e9;
  const auto origin = move_to_local_origin(object, largest_read);
  if (largest_coordinate(bounds(object.positions.view(), on_this_cpu())) > largest_read)
    target.fail("the mesh is over 2,000 km wide, which readers of 3MF refuse; `scale` makes it smaller");
  fit_precision(object, target, Storage::text);
  if (const std::optional<std::string> move = visible_rounding(object))
    target.report_loss(message("readers of 3MF round to float, which moves vertices {}", *move));
  if (!origin) return "";
  return message(R"( transform="1 0 0 0 1 0 0 0 1 {} {} {}")", (*origin)[0], (*origin)[1], (*origin)[2]);
}

/// As many of the comments as lib3mf reads, which refuses a file with a longer text.
std::string description_of(const Mesh& mesh, Target& target) {
  constexpr std::size_t longest_text = 60000;
  std::vector<std::string> kept;
  std::size_t length = 0;
  for (const std::string& comment : mesh.comments) {
    if (names_texture(comment)) continue;
    length += escape_xml(comment + "\n").size();
    if (length <= longest_text) kept.push_back(comment);
  }
  if (length > longest_text) target.lose("comments beyond their first 60,000 bytes");
  return escape_xml(join(kept, "\n"));
}

class ModelWriter {
 public:
  ModelWriter(Mesh& mesh, Target& target) : mesh_(mesh), target_(target), palette_(mesh, target) { gather_objects(); }

  void write() {
    constexpr double text_share = 0.3;
    std::string model;
    Sink sink([&](std::string_view bytes) { model += bytes; }, false);
    in_stage(text_share, [&] { write_model(sink); });
    sink.finish();
    const Stage rest(1);
    write_new_package(std::move(model), palette_.take_images(), target_);
  }

 private:
  struct NewObject {
    std::string_view name;
    Range faces;
    Array<Properties> properties;
    std::string placement{};  ///< An attribute of its build item.
  };

  void gather_objects() {
    const std::vector<u32> object_of_part = number_objects(mesh_);
    std::size_t end = 0;
    while (end < mesh_.parts.size()) {
      const std::size_t first = end;
      while (end < mesh_.parts.size() && object_of_part[end] == object_of_part[first]) ++end;
      const Range faces{mesh_.parts[first].first_face, elements_of_part(mesh_, end - 1).end};
      if (faces.begin != faces.end)
        objects_.push_back({mesh_.parts[first].object, faces, palette_.properties_of(first, end)});
    }
  }

  void write_model(Sink& sink) {
    sink.write(
        message("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<model unit=\"millimeter\" xmlns=\"{}\"", core_namespace));
    if (palette_.needs_material_extension()) sink.write(message(" xmlns:m=\"{}\"", material_namespace));
    sink.write(">\n");
    const std::string description = description_of(mesh_, target_);
    if (!description.empty()) sink.write(message("<metadata name=\"Description\">{}</metadata>\n", description));
    sink.write("<resources>\n");
    palette_.write_groups(sink);
    const u64 first_id = palette_.first_free_id();
    for (std::size_t number = 0; number < objects_.size(); ++number) {
      const Stage stage(1.0 / static_cast<double>(objects_.size() - number));
      write_object(sink, objects_[number], first_id + number);
    }
    sink.write("</resources>\n<build>\n");
    for (std::size_t number = 0; number < objects_.size(); ++number)
      sink.write(message("<item objectid=\"{}\"{}/>\n", first_id + number, objects_[number].placement));
    sink.write("</build>\n</model>\n");

    if (std::ranges::find(local_vertex_, no_index) != local_vertex_.end()) target_.lose("vertices that no face uses");
    if (vertices_written_ > mesh_.vertex_count()) target_.copied_vertices = vertices_written_ - mesh_.vertex_count();
  }

  /// An object gets the vertices that it uses, in their order; one that is alone gets all.
  Array<u32> vertices_of(const NewObject& object) const {
    if (objects_.size() == 1) return counting(mesh_.vertex_count());
    const u32* corners = mesh_.faces.indices.data();
    Array<u32> vertices(corners + 3 * object.faces.begin, corners + 3 * object.faces.end);
    std::ranges::sort(vertices);
    vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
    return vertices;
  }

  void write_object(Sink& sink, NewObject& object, u64 id) {
    constexpr double vertex_share = 0.4;
    const Array<u32> vertices = vertices_of(object);
    for (u32 local = 0; local < vertices.size(); ++local) {
      local_vertex_[vertices[local]] = local;
      if (vertices[local] != vertices_written_ + local) target_.renumbered = true;
    }
    vertices_written_ += vertices.size();
    const auto corners = std::span(mesh_.faces.indices).first(3 * object.faces.end).subspan(3 * object.faces.begin);
    Mesh own{.positions = take_rows(mesh_.positions, vertices), .faces = {look_up(corners, local_vertex_)}};
    object.placement = move_near_origin(own, target_);

    sink.write(message(R"(<object id="{}" type="model")", id));
    if (!object.name.empty()) sink.write(message(" name=\"{}\"", escape_xml(object.name)));
    if (!object.properties.empty())
      sink.write(message(R"( pid="{}" pindex="{}")", object.properties[0].group, object.properties[0].entries[0]));
    sink.write(">\n<mesh>\n<vertices>");
    in_stage(vertex_share, [&] { write_vertices(sink, "\n<vertex", own.positions); });
    sink.write("\n</vertices>\n<triangles>");
    const Stage rest(1);
    sink.write_rows(object.faces.end - object.faces.begin, [&](u64 begin, u64 end, Bytes& out) {
      for (u64 triangle = begin; triangle < end; ++triangle)
        append_triangle(out, own.faces.view()[triangle], object, triangle);
    });
    sink.write("\n</triangles>\n</mesh>\n</object>\n");
  }

  static void append_triangle(Bytes& out, std::span<const u32> corners, const NewObject& object, u64 triangle) {
    out.append("\n<triangle");
    append_corners(out, std::array{corners[0], corners[1], corners[2]});
    if (!object.properties.empty()) {
      const auto& [group, entries] = object.properties[triangle];
      append_attribute(out, "pid", group);
      append_attribute(out, "p1", entries[0]);
      if (entries[1] != entries[0] || entries[2] != entries[0]) {
        append_attribute(out, "p2", entries[1]);
        append_attribute(out, "p3", entries[2]);
      }
    }
    out.append("/>");
  }

  const Mesh& mesh_;
  Target& target_;
  Palette palette_;
  std::vector<NewObject> objects_;
  /// For each vertex, its number in the last object that used it.
  Array<u32> local_vertex_ = Array<u32>(mesh_.vertex_count(), no_index);
  u64 vertices_written_ = 0;
};

}  // namespace

void write_new_file(Mesh& mesh, Target& target) {
  if (mesh.parts.empty()) mesh.parts.emplace_back();
  make_portable(mesh);
  assign_texture_materials(mesh);
  if (mesh.lines.size() != 0) target.lose("lines");
  if (mesh.points.size() != 0) target.lose("points");
  CleanFaces no_lines;
  replace_elements(mesh, &Mesh::lines, no_lines, 2);
  if (make_triangles(mesh) != 0) target.lose("faces of fewer than three corners");
  remove_non_finite(mesh, target);
  if (join_objects_of_one_solid(mesh, Contact::by_index)) target.lose(names_of_joined_objects);
  if (make_valid(mesh)) target.renumbered = true;
  ModelWriter(mesh, target).write();
  lose_attributes(mesh, target);
  lose_names(mesh, target, {&Part::group, &Part::smoothing});
}

}  // namespace meshweld::io::threemf
