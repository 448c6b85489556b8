// A new glTF file from a mesh: a node for each object and group, and a primitive for each material and kind of element.
#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "base/vec3.hpp"
#include "file/target.hpp"
#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/gltf/gltf.hpp"
#include "formats/gltf/materials.hpp"
#include "formats/gltf/pack.hpp"
#include "formats/gltf/piece.hpp"
#include "formats/gltf/primitive.hpp"
#include "mesh/apply.hpp"
#include "mesh/attributes.hpp"
#include "mesh/bulk.hpp"
#include "mesh/floats.hpp"
#include "mesh/parts.hpp"
#include "mesh/triangulate.hpp"
#include "mesh/used_vertices.hpp"
#include "scene/materials.hpp"

namespace meshweld::io {
namespace {

// ---- Fitting the attributes ----
//
// Making a mesh one that a valid glTF can hold.

/// Replaces each number by `change(number)`, and returns whether any differs.
template <class Change>
bool change_floats(Column& column, const Change& change) {
  float* values = column.values<float>().data();
  const u64 count = column.values<float>().size();
  if (parallel_find(count, [&](u64 i) { return change(values[i]) != values[i]; }) == count) return false;
  parallel_for(count, [&](u64 i) { values[i] = change(values[i]); });
  return true;
}

/// Removes the columns of one usage that have a fitting width. "set_2" comes before "set_10".
std::vector<Column> take_further_sets(Mesh& mesh, Usage usage, u32 least, u32 most) {
  std::vector<Column> sets;
  while (auto column = take_attribute(mesh.attributes, usage, least, most)) sets.push_back(std::move(*column));
  std::ranges::stable_sort(sets, {}, [](const Column& set) { return std::pair{set.name.size(), set.name}; });
  return sets;
}

class SemanticList {
 public:
  explicit SemanticList(Target& target) : target_(target) {}

  std::vector<Column> take() { return std::move(columns_); }

  Column& add(const std::string& semantic, const Column& column) {
    Column& added = columns_.emplace_back(as_floats(column));
    if (change_floats(added, [](float value) { return is_finite(value) ? value : 0.0F; }))
      target_.lose(message("values of vertex {} that are not finite", column.name));
    added.name = semantic;
    return added;
  }

  void add_uvs(const Column& uvs) {
    Column flipped = reshape(uvs, Scalar::float64, 2);
    flip_v(flipped);
    add(message("TEXCOORD_{}", uv_sets_), flipped);
    ++uv_sets_;
  }

  void add_colours(const Column& colours) {
    Column& added =
        add(message("COLOR_{}", colour_sets_), colours.type < Scalar::float32 ? unit_colours(colours) : colours);
    ++colour_sets_;
    if (change_floats(added, [](float channel) { return std::clamp(channel, 0.0F, 1.0F); }))
      target_.lose("colours outside 0 to 1");
  }

  /// Returns whether glTF can hold it.
  bool add_custom(const Column& column) {
    const std::string semantic = custom_semantic(column.name);
    if (column.is_list() || column.components > 4 || !custom_semantics_.insert(semantic).second) return false;
    const Column& added = add(semantic, column);
    if (column.type != Scalar::float32 &&
        reshape_items(added, Scalar::float64).data != reshape_items(column, Scalar::float64).data)
      target_.lose(message("all digits of vertex {}", column.name));
    return true;
  }

 private:
  Target& target_;
  std::vector<Column> columns_;
  std::set<std::string> custom_semantics_;
  unsigned uv_sets_ = 0;
  unsigned colour_sets_ = 0;
};

/// Takes the vertex attributes that glTF can hold, as finite floats named by their semantics.
std::vector<Column> take_semantics(Mesh& mesh, Target& target) {
  SemanticList list(target);
  if (const auto normals = take_attribute(mesh.attributes, Usage::normal, 3, 3)) list.add("NORMAL", *normals);
  if (const auto uvs = take_attribute(mesh.attributes, Usage::uv, 2, 3)) list.add_uvs(*uvs);
  if (const auto colours = take_colours(mesh.attributes)) list.add_colours(*colours);
  if (target.only_geometry) return list.take();

  if (const auto tangents = take_attribute(mesh.attributes, Usage::tangent, 3, 4))
    list.add("TANGENT", reshape(*tangents, Scalar::float64, 4, 1));
  for (const Column& uvs : take_further_sets(mesh, Usage::further_uv, 2, 3)) list.add_uvs(uvs);
  for (const Column& colours : take_further_sets(mesh, Usage::further_color, 3, 4)) list.add_colours(colours);
  std::erase_if(mesh.attributes, [&](const Column& column) { return list.add_custom(column); });
  return list.take();
}

/// Makes a primitive's normals or tangents unit long. Vertices that nothing uses get any direction. If a used one has
/// none, it returns false and the primitive has to go without.
bool make_directions_valid(Column& directions, const Array<u32>& indices, Target& target) {
  constexpr double unit_to_six_digits = 1e-5;  // Such directions keep their bits.
  const u64 count = directions.rows();
  std::vector<u8> is_used(count, 0);
  for (const u32 index : indices) is_used[index] = 1;
  const bool are_tangents = directions.components == 4;
  const std::span<float> values = directions.values<float>();
  const bool has_any = std::ranges::any_of(values, [](float value) { return value != 0; });

  for (u64 v = 0; v < count; ++v) {
    float* row = values.data() + directions.components * v;
    if (is_used[v] == 0 && row[0] == 0 && row[1] == 0) row[2] = row[2] < 0 ? -1 : 1;
    const double size = length(Vec3<double>{row[0], row[1], row[2]});
    if (size == 0) {
      if (has_any) target.lose(message("{} where some have no length", are_tangents ? "tangents" : "normals"));
      return false;
    }
    if (are_tangents) row[3] = row[3] < 0 ? -1 : 1;
    if (std::abs(size - 1) <= unit_to_six_digits) continue;
    for (int c = 0; c < 3; ++c) row[c] = static_cast<float>(row[c] / size);
  }
  return true;
}

/// What becomes a primitive.
struct Batch {
  std::string material;
  DrawMode mode;
  Array<u32> indices{};
};

struct BatchedNode {
  std::string name;
  std::vector<Batch> batches{};
};

std::string node_name_of(const Part& part) {
  return message("{}{}{}", part.object, part.object.empty() || part.group.empty() ? "" : "/", part.group);
}

std::vector<BatchedNode> gather_nodes(const Mesh& mesh) {
  constexpr std::array modes{DrawMode::triangles, DrawMode::lines, DrawMode::points};
  std::vector<BatchedNode> nodes;
  std::map<u32, std::size_t> node_of_number;
  std::map<std::tuple<std::size_t, std::string_view, DrawMode>, std::size_t> batch_of_node_material_and_mode;
  const std::vector<u32> numbers = number_gltf_nodes(mesh);
  for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
    const Part& part = mesh.parts[p];
    for (std::size_t kind = 0; kind < modes.size(); ++kind) {
      const FaceView view = (mesh.*element_kinds[kind].elements).view();
      const Range range = elements_of_part(mesh, p, element_kinds[kind]);
      if (view.start(range.begin) == view.start(range.end)) continue;
      const auto [node, is_new_node] = node_of_number.try_emplace(numbers[p], nodes.size());
      if (is_new_node) nodes.push_back({node_name_of(part)});
      std::vector<Batch>& batches = nodes[node->second].batches;
      const auto [batch, is_new_batch] =
          batch_of_node_material_and_mode.try_emplace({node->second, part.material, modes[kind]}, batches.size());
      if (is_new_batch) batches.push_back({part.material, modes[kind]});
      Array<u32>& indices = batches[batch->second].indices;
      const u64 count = view.start(range.end) - view.start(range.begin);
      indices.resize(indices.size() + count);
      copy_bytes(&view.indices[view.start(range.begin)], count * sizeof(u32), &indices[indices.size() - count]);
    }
  }
  return nodes;
}

/// Some scanners write an alpha of 0 throughout, and mean nothing by it.
bool is_partly_clear(const Column& colours) {
  if (is_opaque(colours)) return false;
  const std::span<const float> channels = colours.values<float>();
  return parallel_find(colours.rows(), [&](u64 row) { return channels[4 * row + 3] != 0; }) != colours.rows();
}

unsigned count_uv_sets(const std::vector<Column>& columns) {
  const auto is_uv_set = [](const Column& column) { return column.name.starts_with("TEXCOORD_"); };
  return static_cast<unsigned>(std::ranges::count_if(columns, is_uv_set));
}

class SceneWriter {
 public:
  SceneWriter(Mesh& mesh, std::vector<Material> materials, Target& target)
      : mesh_(mesh),
        target_(target),
        columns_(take_semantics(mesh, target)),
        materials_(document_, mesh, std::move(materials), count_uv_sets(columns_), target) {
    document_.json = {{"asset", {{"version", "2.0"}, {"generator", "meshweld"}}},
                      {"scene", 0},
                      {"scenes", Json::array({Json::object()})}};
    if (!mesh.comments.empty()) document_.json["asset"]["extras"]["comments"] = mesh.comments;
  }

  /// All nodes share the one `origin`, so that the seams between them stay closed.
  GltfDocument make(const std::optional<std::array<double, 3>>& origin, bool all_finite) {
    std::vector<BatchedNode> nodes = gather_nodes(mesh_);
    keeps_all_vertices_ = all_finite && nodes.size() == 1 && nodes[0].batches.size() == 1;
    for (BatchedNode& node : nodes) {
      Json primitives = Json::array();
      for (Batch& batch : node.batches) primitives.push_back(make_primitive(std::move(batch)));
      Json mesh_entry = Json::object();
      if (!node.name.empty()) mesh_entry["name"] = node.name;
      Json node_entry = mesh_entry;
      mesh_entry["primitives"] = std::move(primitives);
      node_entry["mesh"] = document_.add("meshes", std::move(mesh_entry));
      if (origin) node_entry["translation"] = *origin;
      const u64 number = document_.add("nodes", std::move(node_entry));
      document_.json["scenes"][0]["nodes"].push_back(number);
    }
    for (const std::string& extension : materials_.extensions()) document_.add("extensionsUsed", extension);

    if (!keeps_all_vertices_ && mesh_.vertex_count() != 0) {
      target_.renumbered = true;
      if (all_finite && std::ranges::find(is_written_, 0) != is_written_.end()) target_.lose("unused vertices");
    }
    if (written_ > mesh_.vertex_count()) target_.copied_vertices = written_ - mesh_.vertex_count();
    return std::move(document_);
  }

 private:
  u64 add_accessor(const PackedAccessor& packed) {
    const auto place_view = [&](Json view) { return document_.add("bufferViews", std::move(view)); };
    return document_.add("accessors", packed.store(document_, 0, place_view));
  }

  /// A primitive gets the vertices that it uses, in their order. The only one of a file gets all.
  Json make_primitive(Batch batch) {
    const Array<u32> rows = keeps_all_vertices_ ? counting(mesh_.vertex_count()) : used_.renumber({&batch.indices});
    written_ += rows.size();
    if (!keeps_all_vertices_) {
      for (const u32 row : rows) is_written_[row] = 1;
    }

    bool has_clear_vertices = false;
    Json attributes;
    attributes["POSITION"] = add_accessor(pack_attribute(take_rows(mesh_.positions, rows), {}, Semantic::position));
    for (const Column& all : columns_) {
      Column column = take_rows(all, rows);
      if (column.name == "COLOR_0") has_clear_vertices = !origin_of(mesh_).format.normalises && is_partly_clear(column);
      const bool holds_directions = column.name == "NORMAL" || column.name == "TANGENT";
      if (holds_directions && !make_directions_valid(column, batch.indices, target_)) continue;
      attributes[all.name] = add_accessor(pack_attribute(std::move(column), {}, Semantic::other));
    }
    Json primitive;
    primitive["attributes"] = std::move(attributes);
    primitive["indices"] = add_accessor(pack_indices(batch.indices, {}));
    primitive["mode"] = static_cast<int>(batch.mode);
    if (const auto material = materials_.number_of(batch.material, has_clear_vertices))
      primitive["material"] = *material;
    return primitive;
  }

  const Mesh& mesh_;
  Target& target_;
  GltfDocument document_;
  std::vector<Column> columns_;
  MaterialWriter materials_;
  UsedVertices used_{mesh_.vertex_count()};
  bool keeps_all_vertices_ = false;
  u64 written_ = 0;
  std::vector<u8> is_written_ = std::vector<u8>(mesh_.vertex_count(), 0);
};

void show_vertices_as_points(Mesh& mesh) {
  mesh.points = {counting(mesh.vertex_count()), {}, 1};
  for (Part& part : mesh.parts) part.first_point = part.first_vertex;
}

void move_face_colours_to_corners(Mesh& mesh) {
  auto colours = take_colours(mesh.faces.attributes);
  if (!colours) return;
  CornerColumn corners{std::move(*colours), Array<u32>(mesh.faces.indices.size())};
  parallel_for(corners.indices.size(), [&](u64 c) { corners.indices[c] = static_cast<u32>(c / 3); });
  mesh.faces.corner_attributes.push_back(std::move(corners));
  merge_corner_values(mesh);
}

}  // namespace

std::vector<u32> number_gltf_nodes(const Mesh& mesh) {
  const std::vector<u32> objects = number_objects(mesh);
  std::map<std::pair<u32, std::string_view>, u32> number_of_object_and_group;
  std::vector<u32> numbers(objects.size());
  for (std::size_t p = 0; p < numbers.size(); ++p) {
    const auto next = static_cast<u32>(number_of_object_and_group.size());
    numbers[p] = number_of_object_and_group.try_emplace({objects[p], mesh.parts[p].group}, next).first->second;
  }
  return numbers;
}

void write_gltf(Mesh& mesh, bool binary, Target& target) {
  if (mesh.parts.empty()) mesh.parts.emplace_back();
  assign_texture_materials(mesh);
  if (mesh.positions.components == 2) mesh.positions = reshape(mesh.positions, mesh.positions.type, 3);
  if (cut_polygons(mesh) != 0) target.lose("faces of fewer than three corners");
  split_lines(mesh);
  const auto origin = move_to_local_origin(mesh);
  fit_precision(mesh, target, Storage::only_float);
  if (mesh.faces.size() + mesh.lines.size() + mesh.points.size() == 0) show_vertices_as_points(mesh);
  make_portable(mesh);
  move_face_colours_to_corners(mesh);
  move_to_vertices(mesh, {Usage::normal, Usage::uv, Usage::color}, target);
  const bool all_finite = !drop_elements_at_no_place(mesh);
  if (!all_finite) target.lose("positions that are not finite, and what uses them");
  SceneWriter(mesh, materials_of(mesh, target), target).make(origin, all_finite).write(binary, target);
  lose_attributes(mesh, target);
  lose_names(mesh, target, {&Part::smoothing});
}

}  // namespace meshweld::io
