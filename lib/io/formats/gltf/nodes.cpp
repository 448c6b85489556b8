#include "formats/gltf/nodes.hpp"

#include <algorithm>
#include <cmath>

#include "formats/gltf/accessor.hpp"
#include "mesh/columns.hpp"
#include "mesh/usage.hpp"

namespace meshweld::io {
namespace {

constexpr const char* centre_extension = "CESIUM_RTC";

/// A node's go before its mesh's. `node` may be empty.
std::vector<double> morph_weights_of(const Json& node, const Json& mesh) {
  auto weights = list_in(node.contains("weights") ? node : mesh, "weights").get<std::vector<double>>();
  while (!weights.empty() && weights.back() == 0) weights.pop_back();
  return weights;
}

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
  if (node.contains("matrix")) return placement_from_columns(node.at("matrix").get<std::array<double, 16>>().data());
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
                            ? object_in(document.entry("bufferViews", accessor.at("bufferView")), "extensions").empty()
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

}  // namespace

Vec3<double> scene_centre(const GltfDocument& document) {
  const Json& extension = object_in(object_in(document.json, "extensions"), centre_extension);
  const auto [x, y, z] = extension.value("center", std::array<double, 3>{});
  return {x, z, 0 - y};
}

void set_scene_centre(GltfDocument& document, const Vec3<double>& centre) {
  document.json["extensions"][centre_extension]["center"] = std::array{centre.x, 0 - centre.z, centre.y};
}

std::vector<u64> root_nodes(const GltfDocument& document) {
  const Json& nodes = list_in(document.json, "nodes");
  std::vector<bool> has_parent(nodes.size(), false);
  for (const Json& node : nodes) {
    for (const Json& child : list_in(node, "children")) has_parent[document.index_in("nodes", child)] = true;
  }
  std::vector<u64> roots;
  for (u64 node = 0; node < has_parent.size(); ++node) {
    if (!has_parent[node]) roots.push_back(node);
  }
  return roots;
}

SceneNodes::SceneNodes(const GltfDocument& document)
    : document_(document), placement_of_node_(list_in(document.json, "nodes").size()) {
  const Json& json = document.json;
  if (list_in(json, "scenes").empty()) {
    for (const Json& mesh : list_in(json, "meshes"))
      shown_.push_back({.mesh = shown_.size(), .name = mesh.value("name", ""), .weights = morph_weights_of({}, mesh)});
    return;
  }
  walk(list_in(document.entry("scenes", json.value("scene", Json(0))), "nodes"), Meshes::shown);
  walk(root_nodes(document), Meshes::hidden);  // Some programs leave a skeleton out of the scene.
}

void SceneNodes::walk(const Json& roots, Meshes meshes) {
  struct Visit {
    u64 node;
    Placement above;
    bool is_visible;
  };
  std::vector<Visit> open;
  const auto push = [&](const Json& nodes, const Placement& above, bool is_visible) {
    for (std::size_t n = nodes.size(); n != 0; --n)
      open.push_back({document_.index_in("nodes", nodes.at(n - 1)), above, is_visible});
  };
  const Vec3<double> centre = scene_centre(document_);
  push(roots, TranslationRotationScale{.translation = {centre.x, centre.y, centre.z}}.placement(),
       meshes == Meshes::shown);
  const Json& nodes = list_in(document_.json, "nodes");
  while (!open.empty()) {
    const Visit visit = open.back();
    open.pop_back();
    if (placement_of_node_[visit.node]) {
      if (meshes == Meshes::hidden) continue;
      document_.source->fail(message("node {} is in the scene twice, or in a cycle", visit.node));
    }
    const Json& node = nodes.at(visit.node);
    const Placement placement = visit.above * local_placement_of(node);
    placement_of_node_[visit.node] = placement;
    const bool is_visible =
        visit.is_visible && object_in(object_in(node, "extensions"), "KHR_node_visibility").value("visible", true);
    if (is_visible != visit.is_visible) has_invisible_nodes_ = true;
    if (node.contains("mesh")) (is_visible ? shown_ : hidden_).push_back(mesh_at(node, placement));
    push(list_in(node, "children"), placement, is_visible);
  }
}

ShownMesh SceneNodes::mesh_at(const Json& node, const Placement& placement) const {
  ShownMesh shown{document_.index_in("meshes", node.at("mesh")), node.value("name", "")};
  shown.weights = morph_weights_of(node, document_.entry("meshes", node.at("mesh")));
  if (shown.name.empty()) shown.name = document_.entry("meshes", node.at("mesh")).value("name", "");
  if (node.contains("skin")) {
    shown.skin = document_.index_in("skins", node.at("skin"));  // Its joints place it, and its own node does not.
  } else {
    shown.placement = placement;
  }
  const Json& instances = object_in(object_in(object_in(node, "extensions"), "EXT_mesh_gpu_instancing"), "attributes");
  if (!instances.empty()) {
    shown.instances = &instances;
    shown.instance_count = accessor_shape(document_, instances.front()).rows;
  }
  return shown;
}

std::vector<Placement> SceneNodes::placements_of(const ShownMesh& shown) const {
  if (shown.instances == nullptr) return {shown.placement};
  std::vector<TranslationRotationScale> instances(shown.instance_count);
  const auto read = [&]<std::size_t size>(const char* semantic,
                                          std::array<double, size> TranslationRotationScale::*to) {
    if (!shown.instances->contains(semantic)) return;
    const Column column = read_doubles(document_, shown.instances->at(semantic), size, instances.size(), "instances");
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
  const Json& entry = document_.json.at("skins").at(skin);
  const Json& nodes = list_in(entry, "joints");
  std::optional<Column> matrices;
  if (entry.contains("inverseBindMatrices"))
    matrices = read_doubles(document_, entry.at("inverseBindMatrices"), matrix_size, nodes.size(), "a skin's matrices");

  std::vector<Placement> joints;
  bool moves_any = false;
  for (std::size_t j = 0; j < nodes.size(); ++j) {
    const Placement joint = placement_of_node_[document_.index_in("nodes", nodes.at(j))].value_or(Placement{});
    const Placement inverse_bind =
        matrices ? placement_from_columns(&matrices->values<double>()[matrix_size * j]) : Placement{};
    joints.push_back(joint * inverse_bind);
    moves_any = moves_any || !is_in_bind_pose(joint, inverse_bind);
  }
  if (!moves_any) joints.clear();
  return joints;
}

const std::vector<Placement>& SceneNodes::joints_of(u64 skin) {
  if (!joints_of_skin_.contains(skin)) joints_of_skin_[skin] = read_joints(skin);
  return joints_of_skin_[skin];
}

void SceneNodes::apply_skin(u64 skin, Mesh& piece) {
  const std::vector<Influences> sets = influences_of(piece);
  if (sets.empty()) return;
  const std::vector<Placement>& joints = joints_of(skin);
  if (joints.empty()) return;
  place_each_vertex(piece, [&](u64 vertex) {
    const std::optional<Placement> blend = blend_joints(joints, sets, vertex);
    if (!blend) document_.source->fail(message("a vertex names a joint that skin {} does not have", skin));
    return *blend;
  });
}

}  // namespace meshweld::io
