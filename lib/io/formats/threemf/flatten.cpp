// Measures the build first, visiting each object once, and only then spells out its instances.
#include "formats/threemf/flatten.hpp"

#include <algorithm>
#include <utility>

#include "base/vec3.hpp"
#include "formats/threemf/appearance.hpp"
#include "mesh/columns.hpp"
#include "platform/progress.hpp"

namespace meshweld::io::threemf {
namespace {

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

bool is_mirror(const Placement& placement) {
  const auto row = [&](std::size_t r) {
    return Vec3<double>{placement.rows[r][0], placement.rows[r][1], placement.rows[r][2]};
  };
  return dot(row(0), cross(row(1), row(2))) < 0;
}

/// Appends values of triangles' corners after `first_corner` others, which `blank` stands for where they had none.
template <class T>
void append_corner_values(Array<T>& all, u64 first_corner, const Array<T>& more, const T& blank, bool turned_over) {
  if (more.empty()) return;
  all.resize(first_corner, blank);
  all.insert(all.end(), more.begin(), more.end());
  if (!turned_over) return;
  for (u64 corner = first_corner; corner < all.size(); corner += 3) std::swap(all[corner + 1], all[corner + 2]);
}

class Flattener {
 public:
  Flattener(const Project& project, const std::function<Geometry(std::size_t)>& geometry_of, const Source& source,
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

    mesh_.positions.type = Scalar::float64;
    mesh_.positions.data.reserve(static_cast<u64>(total_.vertices * bytes_of_element));
    mesh_.parts.reserve(static_cast<u64>(total_.parts));
    mesh_.faces.indices.reserve(3 * static_cast<u64>(total_.faces));
    for (const Instance& item : root.items) {
      if (item.role == Role::printed) add_object(item.object, item.placement, "");
    }

    const u64 corners = mesh_.faces.indices.size();
    if (!colours_.empty()) {
      colours_.resize(corners, white);
      add_corner_colours(mesh_, colours_);
    }
    if (!uv_rows_.empty()) {
      uv_rows_.resize(corners, no_index);
      mesh_.faces.corner_attributes.push_back({appearance_.uvs(), std::move(uv_rows_)});
    }
    origin.materials = std::move(appearance_.materials());
    return std::move(mesh_);
  }

 private:
  struct Shape {
    Mesh mesh;
    Look look;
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
    shape.look = appearance_.look_of(object, geometry);
    shape.mesh = std::move(geometry.mesh);
    const Mesh& mesh = shape.mesh;
    Extent extent{static_cast<double>(mesh.vertex_count()), static_cast<double>(mesh.faces.size()),
                  static_cast<double>(mesh.lines.size()), static_cast<double>(shape.look.runs.size())};
    stored_elements_ += mesh.vertex_count() + mesh.faces.size() + mesh.lines.size();
    longest_name_ = std::max(longest_name_, object.name.size());
    if (mesh.points.size() != 0) left_out_.insert("balls");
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

  void add_object(std::size_t number, const Placement& placement, std::string_view outer_name) {
    const Object& object = project_.objects[number];
    const std::string_view name = object.name.empty() ? outer_name : object.name;
    add_shape(shapes_.at(number), placement, name);
    for (const Instance& component : object.components) {
      if (component.role == Role::printed) add_object(component.object, placement * component.placement, name);
    }
  }

  void add_shape(const Shape& shape, const Placement& placement, std::string_view name) {
    if (shape.mesh.vertex_count() == 0) return;
    const u64 first_vertex = mesh_.vertex_count();
    const u64 first_face = mesh_.faces.size();
    report_progress(first_vertex, static_cast<u64>(total_.vertices));
    add_parts(shape, name);

    Mesh placed{shape.mesh.positions};
    if (placed.positions.type != Scalar::float64) placed.positions = reshape_items(placed.positions, Scalar::float64);
    place(placed, placement);
    Array<std::byte>& positions = mesh_.positions.data;
    positions.insert(positions.end(), placed.positions.data.begin(), placed.positions.data.end());

    const bool turned_over = is_mirror(placement);
    Array<u32>& corners = mesh_.faces.indices;
    append_corner_values(corners, 3 * first_face, shape.mesh.faces.indices, no_index, turned_over);
    for (u64 c = 3 * first_face; c < corners.size(); ++c) corners[c] += static_cast<u32>(first_vertex);
    for (const u32 end : shape.mesh.lines.indices) mesh_.lines.indices.push_back(static_cast<u32>(first_vertex + end));
    append_corner_values(colours_, 3 * first_face, shape.look.colours, white, turned_over);
    append_corner_values(uv_rows_, 3 * first_face, shape.look.uv_rows, no_index, turned_over);
  }

  /// The first part of an object has its vertices and its beams.
  void add_parts(const Shape& shape, std::string_view name) {
    for (const Look::Run& run : shape.look.runs) {
      Part& part = mesh_.parts.emplace_back();
      part.object = name;
      if (run.material != no_index) part.material = appearance_.materials()[run.material].name;
      part.starts_object = run.first_face == 0;
      part.first_face = mesh_.faces.size() + run.first_face;
      part.first_vertex = mesh_.vertex_count() + (part.starts_object ? 0 : shape.mesh.vertex_count());
      part.first_line = mesh_.lines.size() + (part.starts_object ? 0 : shape.mesh.lines.size());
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
  Mesh mesh_;
  Array<Colour> colours_;
  Array<u32> uv_rows_;
};

}  // namespace

Mesh flatten(const Project& project, const std::function<Geometry(std::size_t)>& geometry_of, const Source& source,
             Origin& origin, std::set<std::string>& left_out) {
  return Flattener(project, geometry_of, source, left_out).run(origin);
}

}  // namespace meshweld::io::threemf
