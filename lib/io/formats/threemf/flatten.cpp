// Measures the build first, visiting each object once, and only then spells out its instances.
#include "formats/threemf/flatten.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/vec3.hpp"
#include "formats/threemf/geometry.hpp"
#include "mesh/attributes.hpp"
#include "mesh/columns.hpp"
#include "platform/progress.hpp"
#include "scene/scene.hpp"

namespace meshweld::io::threemf {
namespace {

// ---- Appearance ----
//
// Turns the properties of triangles into the colours, UVs and materials of a mesh.

/// What the triangles of one mesh look like.
struct Look {
  /// Faces of one material, up to the next run.
  struct Run {
    u64 first_face;
    u32 material;  ///< Or `no_index`.
  };

  Array<Colour> colours;  ///< For each corner, or none.
  Array<u32> uv_rows;     ///< For each corner, or none.
  std::vector<Run> runs{{0, no_index}};
};

/// Gathers the materials and UVs that the looks name.
class Appearance {
 public:
  Appearance(const Project& project, const Source& source, std::set<std::string>& left_out);

  Look look_of(const Object& object, const Geometry& geometry);

  std::vector<Material>& materials() { return materials_; }
  [[nodiscard]] Column uvs() const;

 private:
  /// Sets the corners of one face, and returns its material.
  u32 paint_face(const Model& model, const Properties& properties, u64 face, u64 corner_count, Look& look);
  u32 base_material(const PropertyGroup& group, u32 entry);
  u32 texture_material(const Model& model, u32 id);
  u32 first_uv_row(const PropertyGroup& group);

  const Project& project_;
  Package package_;
  std::set<std::string>& left_out_;
  std::vector<Material> materials_;
  MaterialNames names_;
  std::map<std::pair<const PropertyGroup*, u32>, u32> material_of_base_;
  std::map<const TextureResource*, u32> material_of_texture_;
  std::vector<std::array<double, 2>> uvs_;
  std::map<const PropertyGroup*, u32> first_uv_rows_;
};

Column colour_column(const Array<Colour>& colours) {
  const bool is_opaque = std::ranges::all_of(colours, [](const Colour& colour) { return colour[3] == white[3]; });
  const u32 channels = is_opaque ? 3 : 4;
  Column column = new_column("color", Scalar::uint8, channels, colours.size());
  parallel_for(colours.size(), [&](u64 row) { std::memcpy(&column.data[row * channels], &colours[row], channels); });
  return column;
}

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
  material.colour_map.sampler = resource->sampler;
  material.colour_map.clamped = material.colour_map.wrapping() == std::array{gl::clamp_to_edge, gl::clamp_to_edge};
  return found->second;
}

u32 Appearance::first_uv_row(const PropertyGroup& group) {
  const auto [found, is_new] = first_uv_rows_.try_emplace(&group, static_cast<u32>(uvs_.size()));
  if (is_new) uvs_.insert(uvs_.end(), group.uvs.begin(), group.uvs.end());
  if (uvs_.size() > max_vertices) fail(ErrorCode::too_large, "more UVs than the limit of {}", max_vertices);
  return found->second;
}

Column Appearance::uvs() const { return make_column("uv", {uvs_.data(), uvs_.size(), Scalar::float64, 2}); }

/// Adds a colour for each corner to a mesh of triangles: to its faces if that says all, or else to its vertices if that
/// does, or else to its corners. Alpha is left out if all are opaque.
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

// ---- The build ----

constexpr u32 max_component_depth = 100;

// Instances may make this many vertices and triangles, and so many more for each that the file stores.
constexpr u64 elements_always_allowed = 30'000'000;
constexpr u64 max_instancing = 100;
constexpr double bytes_of_element = 3 * sizeof(double);

/// What an object comes to with all its components. Doubles cannot wrap around.
struct Extent {
  double vertices = 0;
  double faces = 0;
  double lines = 0;
  double parts = 0;  ///< An object without a mesh counts as one, for the time that it takes.
  u32 depth = 0;

  void add(const Extent& other) {
    vertices += other.vertices;
    faces += other.faces;
    lines += other.lines;
    parts += other.parts;
    depth = std::max(depth, other.depth);
  }
};

/// A shape for the scene. Its corners carry their colours and their rows among the file's UVs through the flattening.
Mesh shape_of(Mesh mesh, const Look& look, const std::vector<Material>& materials) {
  Mesh shape{.positions = std::move(mesh.positions)};
  if (shape.positions.type != Scalar::float64) shape.positions = reshape_items(shape.positions, Scalar::float64);
  shape.faces.indices = std::move(mesh.faces.indices);
  shape.lines.indices = std::move(mesh.lines.indices);
  if (!look.colours.empty()) shape.faces.corner_attributes.push_back({make_column("color", view_of(look.colours))});
  if (!look.uv_rows.empty()) shape.faces.corner_attributes.push_back({make_column("uv", view_of(look.uv_rows))});
  // The first part has the vertices and the beams.
  for (const Look::Run& run : look.runs) {
    Part& part = shape.parts.emplace_back();
    if (run.material != no_index) part.material = materials[run.material].name;
    part.starts_object = run.first_face == 0;
    part.first_face = run.first_face;
    part.first_vertex = part.starts_object ? 0 : shape.vertex_count();
    part.first_line = part.starts_object ? 0 : shape.lines.size();
  }
  return shape;
}

/// Takes those out again, with a value for each corner. Empty if no corner has one.
template <class T>
Array<T> take_corner_values(Mesh& mesh, Usage usage, const T& blank) {
  const std::optional<CornerColumn> column = take_corner_attribute(mesh.faces, usage, 1, no_index);
  Array<T> values(column ? mesh.faces.indices.size() : 0);
  parallel_for(values.size(), [&](u64 corner) {
    const u64 row = column->row(corner);
    values[corner] = row == no_index ? blank : load<T>(&column->values.data[row * sizeof(T)]);
  });
  return values;
}

class BuildReader {
 public:
  BuildReader(const Project& project, const std::function<Geometry(std::size_t)>& geometry_of, const Source& source,
              std::set<std::string>& left_out)
      : project_(project),
        geometry_of_(geometry_of),
        source_(source),
        left_out_(left_out),
        appearance_(project, source, left_out) {}

  Mesh run(Origin& origin) {
    const Model& root = project_.models[0];
    for (const Instance& item : root.items) {
      if (is_printed(item)) total_.add(measure(item.object, 1));
    }
    origin.only_for_viewing = why_only_for_viewing();
    check_size();
    note_unbuilt_objects();

    for (const Instance& item : root.items) {
      if (item.role == Role::printed) add_instances(item.object, item.placement, "");
    }

    Mesh mesh = io::flatten(std::move(scene_));
    mesh.positions.type = Scalar::float64;
    const Array<Colour> colours = take_corner_values(mesh, Usage::color, white);
    Array<u32> uv_rows = take_corner_values(mesh, Usage::uv, no_index);
    if (!colours.empty()) add_corner_colours(mesh, colours);
    if (!uv_rows.empty()) mesh.faces.corner_attributes.push_back({appearance_.uvs(), std::move(uv_rows)});
    origin.materials = std::move(appearance_.materials());
    return mesh;
  }

 private:
  struct Shape {
    std::size_t in_scene = 0;
    std::optional<Extent> extent;  ///< Unset while its components are being measured.
  };

  /// Notes what is not.
  bool is_printed(Role role, const Object& object) {
    if (role == Role::printed) return true;
    has_unprinted_ = true;
    if (role == Role::negative && negative_part_ == nullptr) negative_part_ = &object;
    left_out_.insert(role == Role::negative ? "negative parts, which are not subtracted"
                                            : "modifiers, support blockers and all else that a slicer does not print");
    return false;
  }

  bool is_printed(const Instance& instance) {
    if (is_printed(instance.role, project_.objects[instance.object])) return true;
    unprinted_objects_.push_back(instance.object);
    return false;
  }

  [[nodiscard]] std::string why_only_for_viewing() const {
    if (negative_part_ != nullptr) {
      return message(
          "{}: object {} is or has a negative part, which meshweld cannot subtract; keep the file as 3MF, or "
          "export the mesh from the slicer",
          source_.name(), negative_part_->id);
    }
    const bool prints_nothing = has_unprinted_ && total_.vertices == 0;
    return prints_nothing ? message("{}: a slicer would print nothing of it", source_.name()) : "";
  }

  Extent measure(std::size_t number, u32 depth) {
    const Object& object = project_.objects[number];
    const XmlPart& part = project_.models[object.model].part;
    const auto [found, is_new] = shapes_.try_emplace(number);
    Shape& shape = found->second;
    if (!is_new && !shape.extent) part.fail_at(object.tag, message("object {} is a component of itself", object.id));
    if (depth + shape.extent.value_or(Extent{}).depth > max_component_depth) {
      part.fail_at(object.tag, message("components nest deeper than the limit of {}", max_component_depth),
                   ErrorCode::too_large);
    }
    if (shape.extent) return *shape.extent;

    Geometry geometry = is_printed(object.role, object) ? geometry_of_(number) : Geometry();
    for (const SpecialVolume& volume : object.special_volumes) is_printed(volume.role, object);
    drop_special_volumes(geometry, object);
    const Look look = appearance_.look_of(object, geometry);
    const Mesh& mesh = geometry.mesh;
    Extent extent{static_cast<double>(mesh.vertex_count()), static_cast<double>(mesh.faces.size()),
                  static_cast<double>(mesh.lines.size()), static_cast<double>(look.runs.size())};
    stored_elements_ += mesh.vertex_count() + mesh.faces.size() + mesh.lines.size();
    longest_name_ = std::max(longest_name_, object.name.size());
    if (mesh.points.size() != 0) left_out_.insert("balls");
    shape.in_scene = scene_.shapes.size();
    scene_.shapes.push_back(shape_of(std::move(geometry.mesh), look, appearance_.materials()));
    for (const Instance& component : object.components) {
      if (is_printed(component)) extent.add(measure(component.object, depth + 1));
    }
    if (!object.components.empty()) ++extent.depth;
    shape.extent = extent;
    return extent;
  }

  void check_size() {
    std::size_t longest_material = 0;
    for (const Material& material : appearance_.materials())
      longest_material = std::max(longest_material, material.name.size());
    const double part_weight = static_cast<double>(sizeof(Part) + longest_name_ + longest_material) / bytes_of_element;
    const double elements = total_.vertices + total_.faces + total_.lines + total_.parts * part_weight;
    const u64 limit = elements_always_allowed + max_instancing * stored_elements_;
    if (elements > static_cast<double>(limit)) {
      source_.fail(message("its instances come to more than the limit of {} vertices and triangles; as 3MF it can be "
                           "welded all the same",
                           with_commas(limit)),
                   ErrorCode::too_large);
    }
    source_.check_count(static_cast<u64>(total_.vertices), "vertices");
  }

  void note_unbuilt_objects() {
    std::vector<bool> is_unprinted(project_.objects.size(), false);
    for (std::size_t k = 0; k < unprinted_objects_.size(); ++k) {
      const std::size_t number = unprinted_objects_[k];
      if (is_unprinted[number]) continue;
      is_unprinted[number] = true;
      for (const Instance& component : project_.objects[number].components)
        unprinted_objects_.push_back(component.object);
    }
    for (std::size_t number = 0; number < project_.objects.size(); ++number) {
      if (!shapes_.contains(number) && !is_unprinted[number]) left_out_.insert("objects that no build item places");
    }
  }

  void add_instances(std::size_t number, const Placement& placement, std::string_view outer_name) {
    poll_progress();
    const Object& object = project_.objects[number];
    const std::string_view name = object.name.empty() ? outer_name : object.name;
    const std::size_t shape = shapes_.at(number).in_scene;
    if (scene_.shapes[shape].vertex_count() != 0) scene_.instances.push_back({shape, name, placement});
    for (const Instance& component : object.components) {
      if (component.role == Role::printed) add_instances(component.object, placement * component.placement, name);
    }
  }

  const Project& project_;
  const std::function<Geometry(std::size_t)>& geometry_of_;
  const Source& source_;
  std::set<std::string>& left_out_;
  Appearance appearance_;
  std::map<std::size_t, Shape> shapes_;  ///< Of the objects that are built.
  std::vector<std::size_t> unprinted_objects_;
  bool has_unprinted_ = false;
  const Object* negative_part_ = nullptr;  ///< The first.
  Extent total_;
  u64 stored_elements_ = 0;
  std::size_t longest_name_ = 0;
  Scene scene_;
};

}  // namespace

Mesh flatten(const Project& project, const std::function<Geometry(std::size_t)>& geometry_of, const Source& source,
             Origin& origin, std::set<std::string>& left_out) {
  return BuildReader(project, geometry_of, source, left_out).run(origin);
}

}  // namespace meshweld::io::threemf
