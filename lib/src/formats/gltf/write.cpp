// A new glTF file from a mesh: a node for each object and group, and a primitive for each material and kind of element.
#include <cmath>
#include <map>

#include "formats/companions.hpp"
#include "formats/convert/attributes.hpp"
#include "formats/convert/precision.hpp"
#include "formats/gltf/accessor.hpp"
#include "formats/gltf/gltf.hpp"
#include "formats/gltf/primitive.hpp"
#include "formats/gltf/uri.hpp"
#include "formats/obj/materials.hpp"
#include "mesh/parts.hpp"
#include "mesh/triangulate.hpp"
#include "meshweld/bounds.hpp"

namespace meshweld::io {
namespace {

/// glTF takes only unit normals. Those that are unit to six digits keep their bits.
bool make_unit(Column& normals) {
  const auto values = normals.values<float>();
  for (std::size_t n = 0; n < values.size(); n += 3) {
    const Vec3<double> v{values[n], values[n + 1], values[n + 2]};
    const double length = std::sqrt(v.x * v.x + v.y * v.y + v.z * v.z);
    if (!(length > 0 && is_finite(length))) return false;
    for (std::size_t c = n; c < n + 3 && std::abs(length - 1) > 1e-5; ++c)
      values[c] = static_cast<float>(values[c] / length);
  }
  return true;
}

/// Takes the attributes that glTF can hold, as floats named by their semantics.
std::vector<Column> take_semantics(Mesh& mesh, Target& target) {
  std::vector<Column> columns;
  const auto add = [&](const std::string& semantic, const Column& column) {
    columns.push_back(as_floats(column));
    columns.back().name = semantic;
  };
  if (const auto normals = take_attribute(mesh.attributes, Usage::normal, 3, 3)) add("NORMAL", *normals);
  if (const auto uvs = take_attribute(mesh.attributes, Usage::uv, 2, 3)) {
    Column flipped = reshape(*uvs, Scalar::float64, 2);
    const auto values = flipped.values<double>();
    for (std::size_t v = 1; v < values.size(); v += 2) values[v] = 1 - values[v];
    add("TEXCOORD_0", flipped);
  }
  if (const auto colours = take_colours(mesh.attributes)) add("COLOR_0", *colours);
  std::erase_if(mesh.attributes, [&](const Column& column) {
    const std::string semantic = custom_semantic(column.name);
    if (target.only_geometry || column.is_list() || column.components > 4 || find_column(columns, semantic) != nullptr)
      return false;
    add(semantic, column);
    if (reshape_items(columns.back(), Scalar::float64).data != reshape_items(column, Scalar::float64).data)
      target.lose("all digits of vertex " + column.name);
    return true;
  });
  return columns;
}

class Writer {
 public:
  Writer(Mesh& mesh, Target& target)
      : mesh_(mesh), target_(target), materials_(materials_of(mesh, target)), columns_(take_semantics(mesh, target)) {
    document_.json = {{"asset", {{"version", "2.0"}, {"generator", "meshweld"}}},
                      {"scene", 0},
                      {"scenes", Json::array({Json::object()})}};
    if (!mesh.comments.empty()) document_.json["asset"]["extras"]["comments"] = mesh.comments;
  }

  void write(bool binary) {
    const std::vector<Node> nodes = gather_nodes();
    const bool alone = nodes.size() == 1 && nodes[0].batches.size() == 1;
    for (const Node& node : nodes) {
      Json primitives = Json::array();
      for (const Batch& batch : node.batches) primitives.push_back(make_primitive(batch, alone));
      Json named = node.name.empty() ? Json::object() : Json{{"name", node.name}};
      Json instance = named;
      named["primitives"] = std::move(primitives);
      instance["mesh"] = add("meshes", std::move(named));
      const u64 number = add("nodes", std::move(instance));
      document_.json["scenes"][0]["nodes"].push_back(number);
    }
    if (!alone && mesh_.vertex_count() != 0) {
      target_.renumbered = true;
      if (std::ranges::find(used_, false) != used_.end()) target_.lose("unused vertices");
    }
    if (written_ > mesh_.vertex_count()) target_.copied_vertices = written_ - mesh_.vertex_count();
    document_.write(binary, target_);
  }

 private:
  struct Batch {
    std::string material;
    DrawMode mode;
    Array<u32> indices{};
  };
  struct Node {
    std::string name;
    std::vector<Batch> batches{};
  };

  u64 add(const char* list, Json entry) {
    document_.json[list].push_back(std::move(entry));
    return document_.json[list].size() - 1;
  }

  [[nodiscard]] std::vector<Node> gather_nodes() const {
    constexpr std::array modes{DrawMode::triangles, DrawMode::lines, DrawMode::points};
    std::vector<Node> nodes;
    std::map<std::pair<u32, std::string>, std::size_t> numbers;
    const std::vector<u32> objects = number_objects(mesh_);
    for (std::size_t p = 0; p < mesh_.parts.size(); ++p) {
      const Part& part = mesh_.parts[p];
      for (std::size_t kind = 0; kind < modes.size(); ++kind) {
        const FaceView view = (mesh_.*element_kinds[kind].elements).view();
        const Range range = elements_of_part(mesh_, p, element_kinds[kind]);
        if (view.start(range.begin) == view.start(range.end)) continue;
        const auto [number, fresh] = numbers.emplace(std::pair{objects[p], part.group}, nodes.size());
        if (fresh) nodes.push_back({part.object + (part.object.empty() || part.group.empty() ? "" : "/") + part.group});
        std::vector<Batch>& batches = nodes[number->second].batches;
        auto batch = std::ranges::find_if(
            batches, [&](const Batch& b) { return b.material == part.material && b.mode == modes[kind]; });
        if (batch == batches.end()) batch = batches.insert(batch, {part.material, modes[kind]});
        batch->indices.insert(batch->indices.end(), view.indices.data() + view.start(range.begin),
                              view.indices.data() + view.start(range.end));
      }
    }
    return nodes;
  }

  u64 add_accessor(PackedAccessor packed) {
    packed.json["bufferView"] = add("bufferViews", packed.add_view(document_, 0));
    return add("accessors", std::move(packed.json));
  }

  /// A primitive gets the vertices that it uses, in their order; one that is `alone` gets all.
  Json make_primitive(Batch batch, bool alone) {
    Array<u32> rows = alone ? counting(mesh_.vertex_count()) : batch.indices;
    if (!alone) {
      std::ranges::sort(rows);
      rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
      parallel_for(batch.indices.size(), [&](u64 c) {
        batch.indices[c] = static_cast<u32>(std::ranges::lower_bound(rows, batch.indices[c]) - rows.begin());
      });
    }
    written_ += rows.size();
    for (const u32 row : rows) used_[row] = true;
    Json primitive{
        {"attributes", {{"POSITION", add_accessor(pack_attribute(take_rows(mesh_.positions, rows), {}, true))}}}};
    for (const Column& all : columns_) {
      Column column = take_rows(all, rows);
      if (column.name == "NORMAL" && !repair_normals(column, batch.indices)) continue;
      primitive["attributes"][column.name] = add_accessor(pack_attribute(column, {}, false));
    }
    primitive["indices"] = add_accessor(pack_indices(batch.indices, {}));
    primitive["mode"] = static_cast<int>(batch.mode);
    if (!batch.material.empty()) primitive["material"] = material_number(batch.material);
    return primitive;
  }

  /// Vertices that nothing uses get any valid normal. If a used one has none, the primitive goes without.
  bool repair_normals(Column& normals, const Array<u32>& indices) {
    std::vector<bool> used(normals.rows(), false);
    for (const u32 index : indices) used[index] = true;
    const auto values = normals.values<float>();
    const bool any = std::ranges::any_of(values, [](float x) { return x != 0; });
    for (std::size_t v = 0; v < used.size(); ++v) {
      if (!used[v] && values[3 * v] == 0 && values[3 * v + 1] == 0) values[3 * v + 2] = values[3 * v + 2] < 0 ? -1 : 1;
    }
    if (make_unit(normals)) return true;
    if (any) target_.lose("normals where some have no length");
    return false;
  }

  u64 material_number(const std::string& name) {
    const auto [number, fresh] = material_numbers_.emplace(name, material_numbers_.size());
    if (!fresh) return number->second;
    const auto found = std::ranges::find(materials_, name, &Material::name);
    if (found == materials_.end() && !materials_.empty())
      target_.warn("the material " + quote(name) + " is not defined");
    Material m = found != materials_.end() ? *found : Material{name};
    const auto unit = [](double& x) { x = std::fmin(std::fmax(x, 0.0), 1.0); };
    std::ranges::for_each(m.colour, unit);
    std::ranges::for_each(m.emission, unit);
    unit(m.metallic);
    unit(m.roughness);
    Json pbr{{"baseColorFactor", m.colour}, {"metallicFactor", m.metallic}, {"roughnessFactor", m.roughness}};
    add_texture(pbr, "baseColorTexture", m.colour_map);
    Json material{{"name", name}, {"pbrMetallicRoughness", std::move(pbr)}, {"emissiveFactor", m.emission}};
    add_texture(material, "normalTexture", m.normal_map);
    add_texture(material, "emissiveTexture", m.emission_map);
    if (m.colour[3] < 1) material["alphaMode"] = "BLEND";
    return add("materials", std::move(material));
  }

  void add_texture(Json& owner, const char* key, const Texture& texture) {
    if (texture.empty()) return;
    if (target_.only_geometry) return target_.lose("textures");
    if (find_column(columns_, "TEXCOORD_0") == nullptr) return target_.lose("textures on a mesh without UVs");
    const References references = references_of(mesh_);
    const std::optional<std::string> bytes = texture.bytes.empty() ? references.read(texture.path) : texture.bytes;
    if (!bytes) return target_.warn("the texture " + references.explain(texture.path));
    const std::string_view extension = image_extension(*bytes);
    if (extension.empty()) return target_.lose("textures other than PNG and JPEG");
    const auto [number, fresh] = texture_numbers_.emplace(*bytes, texture_numbers_.size());
    if (fresh) {
      const u64 view = add("bufferViews", document_.add_view(0, *bytes));
      add("textures", {{"source", add("images", {{"bufferView", view},
                                                 {"mimeType", extension == ".png" ? "image/png" : "image/jpeg"}})}});
    }
    owner[key] = {{"index", number->second}};
  }

  const Mesh& mesh_;
  Target& target_;
  std::vector<Material> materials_;
  std::vector<Column> columns_;
  GltfDocument document_;
  std::map<std::string, u64> material_numbers_;
  std::map<std::string, u64> texture_numbers_;
  u64 written_ = 0;
  std::vector<bool> used_ = std::vector<bool>(mesh_.vertex_count(), false);
};

}  // namespace

void write_gltf(Mesh& mesh, bool binary, Target& target) {
  if (mesh.parts.empty()) mesh.parts.emplace_back();
  assign_texture_materials(mesh);
  if (mesh.positions.components == 2) mesh.positions = reshape(mesh.positions, mesh.positions.type, 3);
  if (cut_polygons(mesh) != 0) target.lose("faces of fewer than three corners");
  split_lines(mesh);
  fit_precision(mesh, target, Storage::only_float);
  if (mesh.faces.size() + mesh.lines.size() + mesh.points.size() == 0) {
    mesh.points = {counting(mesh.vertex_count()), {}, 1};
    for (Part& part : mesh.parts) part.first_point = part.first_vertex;
  }
  if (bounds(mesh.positions.view(), on_this_cpu()).count != mesh.vertex_count())
    target.warn("some positions are not finite, which glTF does not allow");
  make_portable(mesh);
  if (auto colours = take_colours(mesh.faces.attributes)) {
    CornerColumn corners{std::move(*colours), Array<u32>(mesh.faces.indices.size())};
    parallel_for(corners.indices.size(), [&](u64 c) { corners.indices[c] = static_cast<u32>(c / 3); });
    mesh.faces.corner_attributes.push_back(std::move(corners));
    merge_corner_values(mesh);
  }
  move_to_vertices(mesh, {Usage::normal, Usage::uv, Usage::color}, target);
  Writer(mesh, target).write(binary);
  lose_attributes(mesh, target);
  lose_names(mesh, target, {&Part::smoothing});
}

}  // namespace meshweld::io
