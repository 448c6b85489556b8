// Each primitive that the scene shows is read once, as a piece. The nodes say where its instances are.
#include "formats/gltf/flatten.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "formats/gltf/accessor.hpp"
#include "formats/gltf/document.hpp"
#include "formats/gltf/extensions.hpp"
#include "formats/gltf/piece.hpp"
#include "mesh/columns.hpp"
#include "mesh/parts.hpp"
#include "mesh/placement.hpp"
#include "mesh/used_vertices.hpp"
#include "scene/scene.hpp"

namespace meshweld::io {
namespace {

// ---- Nodes ----
//
// Where a scene puts its meshes: node transforms, instances and skins.

/// A glTF mesh where a node shows it.
struct ShownMesh {
  u64 mesh;
  std::string name;  ///< The node's, or else the mesh's.
  Placement placement{};
  std::optional<u64> skin{};
  const Json* instances = nullptr;  ///< The attributes of EXT_mesh_gpu_instancing.
  u64 instance_count = 1;
};

class SceneNodes {
 public:
  /// Walks the default scene. A file without scenes shows each of its meshes once.
  explicit SceneNodes(const GltfDocument& document);

  /// Depth first.
  [[nodiscard]] const std::vector<ShownMesh>& shown() const { return shown_; }

  /// One for each instance.
  [[nodiscard]] std::vector<Placement> placements_of(const ShownMesh& shown) const;

  /// Linear blend skinning, with the joints where their nodes are. The piece has columns "joints_N" and "weights_N".
  void apply_skin(u64 skin, Mesh& piece);

 private:
  enum class Meshes { shown, hidden };

  void walk(const Json& roots, Meshes meshes);
  void walk_other_roots();
  void show(const Json& node, const Placement& placement);
  [[nodiscard]] std::vector<Placement> read_joints(u64 skin) const;

  const GltfDocument& document_;
  std::vector<ShownMesh> shown_;
  std::vector<std::optional<Placement>> placement_of_node_;
  std::map<u64, std::vector<Placement>> joints_of_skin_;  ///< Empty for a skin that moves nothing.
};

struct TranslationRotationScale {
  std::array<double, 3> translation{};
  std::array<double, 4> rotation{0, 0, 0, 1};  ///< A quaternion.
  std::array<double, 3> scale{1, 1, 1};

  [[nodiscard]] Placement placement() const {
    const std::array<double, 4>& q = rotation;
    Placement out;
    for (int r = 0; r < 3; ++r) {
      const int s = (r + 1) % 3;
      const int t = (r + 2) % 3;
      out.rows[r][r] = (1 - 2 * (q[s] * q[s] + q[t] * q[t])) * scale[r];
      out.rows[r][s] = 2 * (q[r] * q[s] - q[t] * q[3]) * scale[s];
      out.rows[r][t] = 2 * (q[r] * q[t] + q[s] * q[3]) * scale[t];
      out.rows[r][3] = translation[r];
    }
    return out;
  }
};

/// From a 4 by 4 matrix in column-major order.
Placement placement_from_columns(const double* columns) {
  Placement out;
  for (int r = 0; r < 3; ++r) {
    for (int c = 0; c < 4; ++c) out.rows[r][c] = columns[4 * c + r];
  }
  return out;
}

Placement local_placement_of(const Json& node) {
  if (node.contains("matrix")) return placement_from_columns(node["matrix"].get<std::array<double, 16>>().data());
  TranslationRotationScale parts;
  parts.translation = node.value("translation", parts.translation);
  parts.rotation = node.value("rotation", parts.rotation);
  parts.scale = node.value("scale", parts.scale);
  return parts.placement();
}

/// The first `rows` rows of an accessor that has to have so many, as doubles.
Column read_doubles(const GltfDocument& document, const Json& index, u32 components, u64 rows, const char* what) {
  const Json& accessor = document.entry("accessors", index);
  const bool is_plain = accessor.contains("bufferView")
                            ? object_in(document.entry("bufferViews", accessor["bufferView"]), "extensions").empty()
                            : object_in(accessor, "extensions").empty();
  if (!is_plain) {
    document.source->fail(message("{} need an extension, and can only be passed through to glTF or GLB", what),
                          ErrorCode::unsupported);
  }
  const AccessorShape shape = accessor_shape(document, index);
  if (shape.components != components || shape.rows < rows)
    document.source->fail(
        message("{} need {} rows of {} numbers in accessor {}", what, rows, components, index.dump()));
  return reshape_items(read_accessor(document, index), Scalar::float64);
}

/// Whether a joint is where it was bound, but for the rounding of floats.
bool is_in_bind_pose(const Placement& joint, const Placement& inverse_bind) {
  constexpr double float_noise = 1e-6;
  const Placement product = joint * inverse_bind;
  const Placement identity;
  const double reach = std::abs(joint.rows[0][3]) + std::abs(joint.rows[1][3]) + std::abs(joint.rows[2][3]);
  for (int r = 0; r < 3; ++r) {
    for (int c = 0; c < 4; ++c) {
      if (!(std::abs(product.rows[r][c] - identity.rows[r][c]) <= float_noise * (c == 3 ? reach : 1))) return false;
    }
  }
  return true;
}

struct Influences {
  Stream joints;
  Stream weights;
};

std::vector<Influences> influences_of(const Mesh& piece) {
  std::vector<Influences> sets;
  while (true) {
    const Column* joints = find_column(piece.attributes, message("joints_{}", sets.size()));
    const Column* weights = find_column(piece.attributes, message("weights_{}", sets.size()));
    if (joints == nullptr || weights == nullptr || joints->components != weights->components) return sets;
    sets.push_back({stream_of(joints->view()), stream_of(weights->view())});
  }
}

/// The weighted mean of the vertex's joints. Nothing if it names one that is not there.
std::optional<Placement> blend_joints(const std::vector<Placement>& joints, const std::vector<Influences>& sets,
                                      u64 vertex) {
  Placement sum{{}};
  double total_weight = 0;
  for (const Influences& set : sets) {
    for (u32 k = 0; k < set.joints.components; ++k) {
      const double weight = set.weights.number(vertex, k);
      const double joint = set.joints.number(vertex, k);
      if (!(weight > 0)) continue;
      if (!(joint >= 0 && joint < static_cast<double>(joints.size()))) return std::nullopt;
      total_weight += weight;
      for (int r = 0; r < 3; ++r) {
        for (int c = 0; c < 4; ++c) sum.rows[r][c] += weight * joints[static_cast<std::size_t>(joint)].rows[r][c];
      }
    }
  }
  if (total_weight == 0) return Placement{};
  for (auto& row : sum.rows) {
    for (double& number : row) number /= total_weight;
  }
  return sum;
}

SceneNodes::SceneNodes(const GltfDocument& document)
    : document_(document), placement_of_node_(list_in(document.json, "nodes").size()) {
  const Json& json = document.json;
  if (list_in(json, "scenes").empty()) {
    for (const Json& mesh : list_in(json, "meshes")) shown_.push_back({shown_.size(), mesh.value("name", "")});
    return;
  }
  walk(list_in(document.entry("scenes", json.value("scene", Json(0))), "nodes"), Meshes::shown);
  if (!list_in(json, "skins").empty()) walk_other_roots();
}

void SceneNodes::walk(const Json& roots, Meshes meshes) {
  std::vector<std::pair<u64, Placement>> open;
  const auto push = [&](const Json& nodes, const Placement& above) {
    for (std::size_t n = nodes.size(); n != 0; --n) open.emplace_back(document_.index_in("nodes", nodes[n - 1]), above);
  };
  push(roots, {});
  const Json& nodes = list_in(document_.json, "nodes");
  while (!open.empty()) {
    const auto [number, above] = open.back();
    open.pop_back();
    if (placement_of_node_[number]) {
      if (meshes == Meshes::hidden) continue;
      document_.source->fail(message("node {} is in the scene twice, or in a cycle", number));
    }
    const Json& node = nodes[number];
    const Placement placement = above * local_placement_of(node);
    placement_of_node_[number] = placement;
    if (meshes == Meshes::shown && node.contains("mesh")) show(node, placement);
    push(list_in(node, "children"), placement);
  }
}

/// Some programs leave a skeleton out of the scene.
void SceneNodes::walk_other_roots() {
  std::vector<bool> has_parent(placement_of_node_.size(), false);
  for (const Json& node : list_in(document_.json, "nodes")) {
    for (const Json& child : list_in(node, "children")) has_parent[document_.index_in("nodes", child)] = true;
  }
  Json roots = Json::array();
  for (u64 node = 0; node < has_parent.size(); ++node) {
    if (!has_parent[node]) roots.push_back(node);
  }
  walk(roots, Meshes::hidden);
}

void SceneNodes::show(const Json& node, const Placement& placement) {
  ShownMesh shown{document_.index_in("meshes", node["mesh"]), node.value("name", "")};
  if (shown.name.empty()) shown.name = document_.entry("meshes", node["mesh"]).value("name", "");
  if (node.contains("skin")) {
    shown.skin = document_.index_in("skins", node["skin"]);  // Its joints place it, and its own node does not.
  } else {
    shown.placement = placement;
  }
  const Json& instances = object_in(object_in(object_in(node, "extensions"), "EXT_mesh_gpu_instancing"), "attributes");
  if (!instances.empty()) {
    shown.instances = &instances;
    shown.instance_count = accessor_shape(document_, instances.front()).rows;
  }
  shown_.push_back(std::move(shown));
}

std::vector<Placement> SceneNodes::placements_of(const ShownMesh& shown) const {
  if (shown.instances == nullptr) return {shown.placement};
  std::vector<TranslationRotationScale> instances(shown.instance_count);
  const auto read = [&]<std::size_t size>(const char* semantic,
                                          std::array<double, size> TranslationRotationScale::*to) {
    if (!shown.instances->contains(semantic)) return;
    const Column column = read_doubles(document_, (*shown.instances)[semantic], size, instances.size(), "instances");
    const double* numbers = column.values<double>().data();
    for (std::size_t i = 0; i < instances.size(); ++i) std::copy_n(numbers + size * i, size, (instances[i].*to).data());
  };
  read("TRANSLATION", &TranslationRotationScale::translation);
  read("ROTATION", &TranslationRotationScale::rotation);
  read("SCALE", &TranslationRotationScale::scale);

  std::vector<Placement> placements;
  placements.reserve(instances.size());
  for (const TranslationRotationScale& instance : instances)
    placements.push_back(shown.placement * instance.placement());
  return placements;
}

std::vector<Placement> SceneNodes::read_joints(u64 skin) const {
  constexpr u32 matrix_size = 16;
  const Json& entry = document_.json["skins"][skin];
  const Json& nodes = list_in(entry, "joints");
  std::optional<Column> matrices;
  if (entry.contains("inverseBindMatrices"))
    matrices = read_doubles(document_, entry["inverseBindMatrices"], matrix_size, nodes.size(), "a skin's matrices");

  std::vector<Placement> joints;
  bool moves_any = false;
  for (std::size_t j = 0; j < nodes.size(); ++j) {
    const Placement joint = placement_of_node_[document_.index_in("nodes", nodes[j])].value_or(Placement{});
    const Placement inverse_bind =
        matrices ? placement_from_columns(&matrices->values<double>()[matrix_size * j]) : Placement{};
    joints.push_back(joint * inverse_bind);
    moves_any = moves_any || !is_in_bind_pose(joint, inverse_bind);
  }
  if (!moves_any) joints.clear();
  return joints;
}

void SceneNodes::apply_skin(u64 skin, Mesh& piece) {
  const std::vector<Influences> sets = influences_of(piece);
  if (sets.empty()) return;
  if (!joints_of_skin_.contains(skin)) joints_of_skin_[skin] = read_joints(skin);
  const std::vector<Placement>& joints = joints_of_skin_[skin];
  if (joints.empty()) return;
  place_each_vertex(piece, [&](u64 vertex) {
    const std::optional<Placement> blend = blend_joints(joints, sets, vertex);
    if (!blend) document_.source->fail(message("a vertex names a joint that skin {} does not have", skin));
    return *blend;
  });
}

// ---- Primitives ----

constexpr const char* flattened_scene = "the flattened scene";

bool is_applied_or_kept(const std::string& extension) {
  return extends_material(extension) ||
         is_one_of(extension, {"KHR_mesh_quantization", "KHR_texture_transform", "EXT_mesh_gpu_instancing"});
}

void list_what_is_left_out(const GltfDocument& document, std::vector<std::string>& left_out) {
  const Json& json = document.json;
  for (const char* list : {"animations", "skins", "cameras"}) {
    if (!list_in(json, list).empty()) left_out.emplace_back(list);
  }
  if (list_in(json, "scenes").size() > 1) left_out.emplace_back("other scenes");
  if (json["asset"].contains("copyright")) left_out.emplace_back("the copyright notice");
  std::set<std::string> named;
  for (const char* list : {"extensionsUsed", "extensionsRequired"}) {
    for (const Json& entry : list_in(json, list)) {
      const auto& name = entry.get_ref<const std::string&>();
      if (!is_applied_or_kept(name) && named.insert(name).second) left_out.push_back(one_line(name));
    }
  }
  for (std::string& addition : describe(document.additions)) left_out.push_back(std::move(addition));
}

class GltfSceneReader {
 public:
  GltfSceneReader(const GltfDocument& document, Origin& origin, std::vector<std::string>& left_out)
      : document_(document),
        origin_(origin),
        left_out_(left_out),
        lookup_of_material_(read_materials(document, origin, left_out)),
        nodes_(document),
        meshes_(list_in(document.json, "meshes").size()) {}

  /// It points into this reader.
  Scene read() {
    for (const ShownMesh& shown : nodes_.shown()) meshes_[shown.mesh].showings += shown.instance_count;
    const std::vector<PrimitivePlace> places = find_primitives();
    const std::vector<std::vector<PrimitivePlace>> groups = group_by_vertices(document_, places, Targets::left_out);
    check_size(groups);
    for (const std::vector<PrimitivePlace>& group : groups) read_pieces(group);
    return place_pieces();
  }

 private:
  struct StoredMesh {
    u64 showings = 0;
    std::map<std::size_t, Mesh> pieces;  ///< By the primitive's number.
  };

  /// Those that are shown.
  std::vector<PrimitivePlace> find_primitives() {
    const GeometryExtensions extensions(document_);
    std::vector<PrimitivePlace> places;
    for (std::size_t m = 0; m < meshes_.size(); ++m) {
      if (meshes_[m].showings == 0) continue;
      const Json& mesh = document_.json["meshes"][m];
      const Json& primitives = list_in(mesh, "primitives");
      for (std::size_t p = 0; p < primitives.size(); ++p) {
        const Json& primitive = primitives[p];
        if (!primitive.at("attributes").contains("POSITION")) continue;
        if (const auto reason = extensions.why_unreadable(mesh, primitive)) {
          document_.source->fail(message("mesh {} {}, and can only be passed through to glTF or GLB", m, *reason),
                                 ErrorCode::unsupported);
        }
        if (primitive.contains("targets")) add_once(left_out_, "morph targets");
        index_lists_of_positions_[positions_of(primitive)].insert(index_accessor_of(document_, primitive));
        places.push_back({m, p});
      }
    }
    return places;
  }

  [[nodiscard]] u64 positions_of(const Json& primitive) const {
    return document_.index_in("accessors", primitive["attributes"]["POSITION"]);
  }

  /// Such a primitive takes only the vertices that it uses. Any other keeps its unused ones too.
  [[nodiscard]] bool shares_vertices(const Json& primitive) const {
    return index_lists_of_positions_.at(positions_of(primitive)).size() > 1;
  }

  /// Every vertex gets every attribute that any piece has.
  void check_size(const std::vector<std::vector<PrimitivePlace>>& groups) const {
    constexpr double bytes_for_each_piece = 1024;  // Its `Mesh`, its part and their allocations.
    MemoryBudget for_reading(document_);
    MemoryBudget budget(document_);
    std::map<std::string, u32> components_of_semantic;
    double vertices = 0;
    for (const std::vector<PrimitivePlace>& group : groups) {
      const Json& first = group.front().in(document_);
      for_reading.take(vertex_bytes_of(document_, first, Targets::left_out), "the accessors of the primitives");
      for_each_attribute(first, Targets::left_out, [&](const std::string& semantic, const Json& index) {
        u32& components = components_of_semantic[semantic];
        components = std::max(components, accessor_shape(document_, index).components);
      });
      const u64 stored = accessor_shape(document_, first["attributes"]["POSITION"]).rows;
      for (const PrimitivePlace place : group) {
        const Json& primitive = place.in(document_);
        const auto showings = static_cast<double>(meshes_[place.mesh].showings);
        const u64 corners = corner_count_of(document_, primitive);
        const u64 indices = mode_of(document_, primitive) >= DrawMode::triangle_strip ? 3 * corners : corners;
        vertices += showings * static_cast<double>(shares_vertices(primitive) ? std::min(stored, corners) : stored);
        budget.take(showings * (bytes_for_each_piece + static_cast<double>(indices * sizeof(u32))), flattened_scene);
      }
    }
    u64 row_size = 3 * sizeof(double);
    for (const auto& [semantic, components] : components_of_semantic) row_size += components * sizeof(float);
    budget.take(vertices * static_cast<double>(row_size), flattened_scene);
  }

  /// For primitives that name the same vertices.
  void read_pieces(const std::vector<PrimitivePlace>& group) {
    Mesh vertices = read_vertices(document_, group.front(), Targets::left_out);
    const u64 vertex_count = vertices.vertex_count();
    const bool is_shared = shares_vertices(group.front().in(document_));
    UsedVertices used(is_shared ? vertex_count : 0);
    for (const PrimitivePlace place : group) {
      const Json& primitive = place.in(document_);
      Mesh& piece = meshes_[place.mesh].pieces[place.primitive];
      if (!is_shared) piece = place == group.back() ? std::exchange(vertices, {}) : vertices;
      read_elements(document_, place, vertex_count, piece);
      if (is_shared) used.copy_to(piece, vertices);

      UvLookup lookup;
      piece.parts.emplace_back();
      if (primitive.contains("material")) {
        const u64 material = document_.index_in("materials", primitive["material"]);
        piece.parts[0].material = origin_.materials[material].name;
        lookup = lookup_of_material_[material];
      }
      finish_piece(piece, mode_of(document_, primitive), lookup);
    }
  }

  Scene place_pieces() {
    Scene scene{.apply_skin = [this](u64 skin, Mesh& piece) { nodes_.apply_skin(skin, piece); }};
    std::vector<Range> shapes_of_mesh;
    for (StoredMesh& stored : meshes_) {
      shapes_of_mesh.push_back({scene.shapes.size(), scene.shapes.size() + stored.pieces.size()});
      for (auto& [primitive, piece] : stored.pieces) scene.shapes.push_back(std::move(piece));
    }
    for (const ShownMesh& shown : nodes_.shown()) {
      poll_progress();
      const Range shapes = shapes_of_mesh[shown.mesh];
      if (shapes.size() == 0) continue;
      for (const Placement& placement : nodes_.placements_of(shown)) {
        for (u64 shape = shapes.begin; shape < shapes.end; ++shape)
          scene.instances.push_back({shape, shown.name, placement, shown.skin});
      }
    }
    return scene;
  }

  const GltfDocument& document_;
  const Origin& origin_;
  std::vector<std::string>& left_out_;
  std::vector<UvLookup> lookup_of_material_;
  SceneNodes nodes_;
  std::vector<StoredMesh> meshes_;
  std::map<u64, std::set<std::optional<u64>>> index_lists_of_positions_;  ///< Both are accessors.
};

}  // namespace

Mesh flatten(const GltfDocument& document, Origin& origin, std::vector<std::string>& left_out) {
  return document.guarded([&] {
    GltfSceneReader reader(document, origin, left_out);
    Mesh mesh = flatten(reader.read());
    list_what_is_left_out(document, left_out);
    return mesh;
  });
}

}  // namespace meshweld::io
