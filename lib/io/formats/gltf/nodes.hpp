// Where a scene puts its meshes: node transforms, instances and skins.
#pragma once

#include <map>

#include "formats/gltf/document.hpp"
#include "mesh/placement.hpp"

namespace meshweld::io {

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

}  // namespace meshweld::io
