// Where a scene puts its meshes: node transforms, visibility, instances and skins.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats/gltf/document.hpp"
#include "mesh/placement.hpp"

namespace meshweld::io {

/// What CESIUM_RTC adds to every position. The file gives it with Z up, and this has Y up as all else does.
Vec3<double> scene_centre(const GltfDocument& document);
void set_scene_centre(GltfDocument& document, const Vec3<double>& centre);

/// The nodes that are no other's children.
std::vector<u64> root_nodes(const GltfDocument& document);

/// A glTF mesh where a node shows it.
struct ShownMesh {
  u64 mesh;
  std::string name;  ///< The node's, or else the mesh's.
  Placement placement{};
  std::optional<u64> skin{};
  const Json* instances = nullptr;  ///< The attributes of EXT_mesh_gpu_instancing.
  u64 instance_count = 1;
  std::vector<double> weights{};  ///< Of its morph targets. Empty if all are 0.
};

class SceneNodes {
 public:
  /// Walks the default scene. A file without scenes shows each of its meshes once.
  explicit SceneNodes(const GltfDocument& document);

  /// Depth first.
  [[nodiscard]] const std::vector<ShownMesh>& shown() const { return shown_; }

  /// Those of nodes that are invisible, or not in that scene.
  [[nodiscard]] const std::vector<ShownMesh>& hidden() const { return hidden_; }
  [[nodiscard]] bool has_invisible_nodes() const { return has_invisible_nodes_; }
  /// One for each instance.
  [[nodiscard]] std::vector<Placement> placements_of(const ShownMesh& shown) const;

  /// Where each joint takes the vertices that it moves. Empty for a skin that moves nothing.
  const std::vector<Placement>& joints_of(u64 skin);
  /// Linear blend skinning, with the joints where their nodes are. The piece has columns "joints_N" and "weights_N".
  void apply_skin(u64 skin, Mesh& piece);

 private:
  enum class Meshes { shown, hidden };

  void walk(const Json& roots, Meshes meshes);
  [[nodiscard]] ShownMesh mesh_at(const Json& node, const Placement& placement) const;
  [[nodiscard]] std::vector<Placement> read_joints(u64 skin) const;

  const GltfDocument& document_;
  std::vector<ShownMesh> shown_;
  std::vector<ShownMesh> hidden_;
  bool has_invisible_nodes_ = false;
  std::vector<std::optional<Placement>> placement_of_node_;
  std::map<u64, std::vector<Placement>> joints_of_skin_;
};

}  // namespace meshweld::io
