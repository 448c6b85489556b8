// Reads one model part.
#include <cstring>

#include "formats/threemf/attributes.hpp"
#include "formats/threemf/project.hpp"

namespace meshweld::io::threemf {
namespace {

constexpr std::string_view production_namespace = "http://schemas.microsoft.com/3dmanufacturing/production/2015/06";
constexpr const char* production_path = "http://schemas.microsoft.com/3dmanufacturing/production/2015/06 path";
constexpr std::string_view beam_namespace = "http://schemas.microsoft.com/3dmanufacturing/beamlattice/2017/02";
constexpr std::string_view ball_namespace = "http://schemas.microsoft.com/3dmanufacturing/beamlattice/balls/2020/07";
constexpr std::string_view set_namespace = "http://schemas.microsoft.com/3dmanufacturing/trianglesets/2021/07";
constexpr std::string_view slice_namespace = "http://schemas.microsoft.com/3dmanufacturing/slice/2015/07";
constexpr const char* slice_stack = "http://schemas.microsoft.com/3dmanufacturing/slice/2015/07 slicestackid";

/// Each costs about a kilobyte, however little the file says of it.
constexpr std::size_t max_objects = 1'000'000;

bool is_known_namespace(std::string_view space) {
  return is_one_of(space, {core_namespace, material_namespace, production_namespace, beam_namespace, ball_namespace,
                           set_namespace, slice_namespace});
}

/// The element whose children are being read.
enum class Inside {
  document,
  model,
  description,
  object_metadata,
  helper_setting,
  resources,
  build,
  group,
  object,
  components,
  mesh,
  vertices,
  triangles,
  lattice,
  triangle_sets,
  triangle_reference,
  leaf,     ///< One that has no children that we know.
  skipped,  ///< One whose children do not matter.
};

class ModelReader {
 public:
  ModelReader(Project& project, std::vector<Mesh>& geometry)
      : project_(project), model_(project.models.back()), geometry_(geometry) {}

  void run() {
    model_.part.require_utf8();
    const auto on_start = [&](const Element& element) { open_.push_back(enter(element)); };
    const auto on_end = [&](u64 end) { leave(end); };
    parse_xml(model_.part, Namespaces::resolve, on_start, on_end);
  }

 private:
  Object& object() { return project_.objects.back(); }
  Mesh& mesh() { return geometry_.back(); }

  Inside enter(const Element& element) {
    const Inside parent = open_.back();
    if (parent == Inside::skipped) return Inside::skipped;
    if (parent == Inside::document) return enter_model(element);
    if (parent == Inside::group) return add_to_group(element);
    if (element.space == core_namespace) return enter_core(parent, element);
    if (element.space == material_namespace && parent == Inside::resources) return enter_material(element);
    if (element.space == slice_namespace && parent == Inside::resources) return skip("slices");
    if (element.space == beam_namespace || element.space == ball_namespace) return enter_lattice(parent, element);
    if (element.space == set_namespace) return enter_triangle_set(parent, element);
    return skip_unknown(element);
  }

  void leave(u64 end) {
    const Inside closed = open_.back();
    open_.pop_back();
    if (closed == Inside::vertices) object().vertices.end = end;
    if (closed == Inside::triangles) object().triangles.end = end;
    if (closed == Inside::triangle_reference) object().triangle_references.back().element.end = end;
    if (closed == Inside::object) finish_object();
    if (closed == Inside::description) finish_description(end);
    if (closed == Inside::helper_setting && same_word(trim(text_inside(model_.part, {text_start_, end})), "true"))
      object().role = Role::helper;
  }

  /// It is where a new file keeps the comments of its mesh.
  [[nodiscard]] bool is_root_description(const Element& metadata) const {
    return project_.models.size() == 1 && metadata.find("name") == "Description";
  }

  Inside start_text(Inside inside, const Element& element) {
    text_start_ = element.tag.begin;
    return inside;
  }

  /// Cura keeps the settings of an object in its metadata. These make it something else than a part of the model.
  Inside enter_object_metadata(const Element& element) {
    project_.not_flattened.insert("metadata");
    if (element.name == "metadatagroup") return Inside::object_metadata;
    std::string_view name = element.find("name").value_or("");
    name.remove_prefix(name.find(':') + 1);
    const bool makes_helper = is_one_of(name, {"anti_overhang_mesh", "infill_mesh", "cutting_mesh", "support_mesh"});
    return makes_helper ? start_text(Inside::helper_setting, element) : Inside::skipped;
  }

  void finish_description(u64 end) {
    const std::string description = text_inside(model_.part, {text_start_, end});
    for (std::string_view rest = description; !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      project_.comments.emplace_back(line);
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
  }

  Inside skip(const std::string& what) {
    project_.not_flattened.insert(what);
    return Inside::skipped;
  }

  Inside skip_unknown(const Element& element) {
    if (!is_in_object_) {
      project_.spoilt_by_edits.insert(
          "the elements of an unknown extension are kept as they are; any vertex or triangle numbers in them are out "
          "of date");
    } else if (object().obstacle.empty()) {
      object().obstacle = message("with the unknown element {}, which may go by vertex numbers,", quote(element.name));
    }
    return skip("unknown elements");
  }

  Inside enter_model(const Element& element) {
    if (element.name != "model" || element.space != core_namespace)
      element.fail(message("the root element is not a <model> of {}", core_namespace));
    model_.metres_per_unit = metres_per_unit_of(element);
    std::map<std::string_view, std::string_view> namespace_of_prefix;
    RawTag tag(model_.part.text(), element.tag.begin);
    while (const auto attribute = tag.next()) {
      constexpr std::string_view declaration = "xmlns:";
      if (attribute->name.starts_with(declaration))
        namespace_of_prefix[attribute->name.substr(declaration.size())] = attribute->value;
    }
    for (const std::string_view prefix : split_words(element.find("requiredextensions").value_or(""))) {
      const std::string_view space = namespace_of_prefix.emplace(prefix, prefix).first->second;
      if (is_known_namespace(space) || !project_.unknown_requirement.empty()) continue;
      project_.unknown_requirement = one_line(std::string(space.empty() ? prefix : space));
      project_.obstacle = message("in a file that requires the unknown extension {}", project_.unknown_requirement);
    }
    return Inside::model;
  }

  Inside enter_core(Inside parent, const Element& element) {
    const auto is = [&](Inside inside, std::string_view name) { return parent == inside && element.name == name; };
    if (is(Inside::triangles, "triangle")) return add_triangle(element);
    if (is(Inside::vertices, "vertex")) return add_vertex(element);
    if (is(Inside::model, "resources")) return Inside::resources;
    if (is(Inside::model, "build")) return Inside::build;
    if (is(Inside::build, "item")) return add_instance(model_.items, element);
    if (is(Inside::resources, "object")) return add_object(element);
    if (is(Inside::resources, "basematerials")) return add_group(PropertyGroup::Kind::base_materials, element);
    if (is(Inside::object, "components")) return Inside::components;
    if (is(Inside::components, "component")) return add_instance(object().components, element);
    if (is(Inside::object, "mesh")) return Inside::mesh;
    if (is(Inside::mesh, "vertices")) return start_list(object().vertices, Inside::vertices, element);
    if (is(Inside::mesh, "triangles")) return start_list(object().triangles, Inside::triangles, element);
    if (is(Inside::model, "metadata") && is_root_description(element)) return start_text(Inside::description, element);
    const bool is_metadata = element.name == "metadata" || element.name == "metadatagroup";
    if (is_metadata && (parent == Inside::object || parent == Inside::object_metadata))
      return enter_object_metadata(element);
    const bool is_in_list = parent == Inside::vertices || parent == Inside::triangles;
    return is_metadata && !is_in_list ? skip("metadata") : skip_unknown(element);
  }

  static Inside add_instance(std::vector<Instance>& instances, const Element& element) {
    const std::string path(element.find(production_path).value_or(""));
    instances.push_back({element.index("objectid"), path, placement_of(element), element.tag.begin});
    if (is_one_of(trim(element.find("printable").value_or("")), {"0", "false"})) instances.back().role = Role::helper;
    return Inside::leaf;
  }

  Inside add_object(const Element& element) {
    const u32 id = element.index("id");
    if (project_.objects.size() == max_objects) {
      model_.part.fail_at(element.tag.begin, message("more objects than the limit of {}", with_commas(max_objects)),
                          ErrorCode::too_large);
    }
    if (!model_.object_of_id.emplace(id, project_.objects.size()).second)
      element.fail(message("a second object has the id {}", id));
    project_.objects.push_back({project_.models.size() - 1, id, element.tag.begin});
    if (element.find(slice_stack)) project_.has_slices = true;
    object().name = element.find("name").value_or("");
    const u32 entry = element.find("pindex") ? element.optional_index("pindex") : 0;
    object().default_properties = {element.optional_index("pid"), {entry, entry, entry}};
    geometry_.emplace_back().positions.type = Scalar::float64;
    is_in_object_ = true;
    has_plain_triangles_ = true;
    vertex_count_ = 0;
    return Inside::object;
  }

  void finish_object() {
    is_in_object_ = false;
    if (!object().properties.empty()) object().properties.resize(object().triangle_count, Properties{});
    if (has_plain_triangles_ && object().triangle_references.empty()) object().triangle_tags = Array<u64>();
  }

  static Inside start_list(ListMarkup& list, Inside inside, const Element& element) {
    if (list.end != 0) element.fail(message("an object has a second <{}>", element.name));
    list.start_tag = element.tag;
    return inside;
  }

  Inside add_vertex(const Element& element) {
    if (vertex_count_ == max_vertices) {
      model_.part.fail_at(element.tag.begin, message("more vertices than the limit of {}", max_vertices),
                          ErrorCode::too_large);
    }
    const std::array position{element.number("x"), element.number("y"), element.number("z")};
    Array<std::byte>& data = mesh().positions.data;
    data.resize(data.size() + sizeof position);
    std::memcpy(&data[data.size() - sizeof position], position.data(), sizeof position);
    ++vertex_count_;
    if (element.attribute_count() != position.size()) {
      object().obstacle = "whose vertices have unknown attributes";
      project_.not_flattened.insert("unknown attributes of vertices");
    }
    return Inside::leaf;
  }

  [[nodiscard]] u32 vertex_named(const Element& element, const char* attribute) const {
    const u32 vertex = element.index(attribute);
    if (vertex >= vertex_count_)
      element.fail(message("<{}> names vertex {}, but the mesh has only {}", element.name, vertex, vertex_count_));
    return vertex;
  }

  Inside add_triangle(const Element& element) {
    constexpr std::array corners{"v1", "v2", "v3"};
    for (const char* corner : corners) mesh().faces.indices.push_back(vertex_named(element, corner));
    object().triangle_tags.push_back(element.tag.begin);
    if (element.attribute_count() != corners.size())
      add_properties(element, element.attribute_count() - corners.size());
    ++object().triangle_count;
    return Inside::leaf;
  }

  void add_properties(const Element& triangle, std::size_t further_attributes) {
    has_plain_triangles_ = false;
    for (const char* known : {"pid", "p1", "p2", "p3"}) {
      if (triangle.find(known)) --further_attributes;
    }
    if (further_attributes != 0 && !has_noted_paint_) {
      project_.not_flattened.insert("painting and other attributes of triangles");
      has_noted_paint_ = true;
    }
    Properties properties{
        triangle.optional_index("pid"),
        {triangle.optional_index("p1"), triangle.optional_index("p2"), triangle.optional_index("p3")}};
    const auto [first, second, third] = properties.entries;
    if (first == no_index) return;
    if (second == no_index || third == no_index) properties.entries = {first, first, first};
    object().properties.resize(object().triangle_count, Properties{});
    object().properties.push_back(properties);
  }

  Inside enter_lattice(Inside parent, const Element& element) {
    if (parent == Inside::mesh && element.name == "beamlattice") {
      project_.not_flattened.insert("the thickness of beams");
      return Inside::lattice;
    }
    if (parent != Inside::lattice) return skip_unknown(element);
    if (element.name == "beam") {
      for (const char* end : {"v1", "v2"}) mesh().lines.indices.push_back(vertex_named(element, end));
      object().beam_tags.push_back(element.tag.begin);
    } else if (element.name == "ball") {
      mesh().points.indices.push_back(vertex_named(element, "vindex"));
      object().ball_tags.push_back(element.tag.begin);
    }
    return Inside::lattice;
  }

  Inside enter_triangle_set(Inside parent, const Element& element) {
    if (parent == Inside::mesh && element.name == "trianglesets") {
      project_.not_flattened.insert("triangle sets");
      return Inside::triangle_sets;
    }
    if (parent != Inside::triangle_sets) return skip_unknown(element);
    const bool is_range = element.name == "refrange";
    if (!is_range && element.name != "ref") return Inside::triangle_sets;
    const u64 first = element.index(is_range ? "startindex" : "index");
    const u64 last = is_range ? element.index("endindex") : first;
    object().triangle_references.push_back({element.tag, {first, last + 1}});
    return Inside::triangle_reference;
  }

  Inside enter_material(const Element& element) {
    if (element.name == "colorgroup") return add_group(PropertyGroup::Kind::colours, element);
    if (element.name == "texture2dgroup") return add_group(PropertyGroup::Kind::texture_coordinates, element);
    if (element.name == "texture2d") {
      const auto code_of = [&](const char* attribute) {
        const auto* found = std::ranges::find(sampler_words, element.find(attribute).value_or(""),
                                              &std::pair<std::string_view, int>::first);
        return found != sampler_words.end() ? found->second : 0;
      };
      const Sampler sampler{code_of("tilestyleu"), code_of("tilestylev"), code_of("filter"), code_of("filter")};
      model_.textures[element.index("id")] = {std::string(element.find("path").value_or("")), sampler};
      const bool is_clear_outside = element.find("tilestyleu") == "none" || element.find("tilestylev") == "none";
      return is_clear_outside ? skip("the tile style 'none'") : Inside::skipped;
    }
    model_.groups.emplace(element.optional_index("id"), PropertyGroup{});
    return skip("composite materials, layered properties and display properties");
  }

  Inside add_group(PropertyGroup::Kind kind, const Element& element) {
    group_ = &model_.groups[element.index("id")];
    *group_ = {.kind = kind, .texture = element.optional_index("texid")};
    return Inside::group;
  }

  Inside add_to_group(const Element& element) {
    const bool is_base = element.name == "base" && group_->kind == PropertyGroup::Kind::base_materials;
    if (is_base || (element.name == "color" && group_->kind == PropertyGroup::Kind::colours)) {
      const auto colour = parse_colour(element.find(is_base ? "displaycolor" : "color").value_or(""));
      group_->colours.push_back(colour.value_or(white));
      if (is_base) group_->names.emplace_back(element.find("name").value_or(""));
      return colour ? Inside::skipped : skip("colours that are not written as #RRGGBB");
    }
    if (element.name != "tex2coord") return skip_unknown(element);
    group_->uvs.push_back({element.number("u"), element.number("v")});
    return Inside::skipped;
  }

  Project& project_;
  Model& model_;
  std::vector<Mesh>& geometry_;
  std::vector<Inside> open_{Inside::document};
  PropertyGroup* group_ = nullptr;
  u64 vertex_count_ = 0;
  u64 text_start_ = 0;
  bool is_in_object_ = false;
  bool has_plain_triangles_ = true;  ///< They have only their three vertices.
  bool has_noted_paint_ = false;
};

}  // namespace

void read_model(XmlPart part, Project& project, std::vector<Mesh>& geometry) {
  project.models.push_back({std::move(part)});
  ModelReader(project, geometry).run();
}

}  // namespace meshweld::io::threemf
