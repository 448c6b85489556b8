// A scene's meshes are welded in their own coordinates, but the user gives and gets the distances that a viewer shows.
#pragma once

#include <vector>

#include "formats/contents.hpp"
#include "meshweld/bounds.hpp"
#include "meshweld/diagnosis.hpp"
#include "meshweld/weld_mesh.hpp"

namespace meshweld::io {

/// Converts between one group of meshes and its scene.
class SceneUnits {
 public:
  /// One for each group. Nodes that cannot be followed are an error only if the options give a distance.
  static std::vector<SceneUnits> of_groups(Contents& contents, const MeshWeldOptions& options);

  /// With distances that are no longer than those given, wherever the group is placed.
  [[nodiscard]] MeshWeldOptions to_own(MeshWeldOptions options) const;

  /// `given` are the options before `to_own`.
  void to_scene(MeshWeldReport& report, const MeshWeldOptions& given) const;
  /// The volume becomes that of all its placements.
  void to_scene(MeshTopology& topology) const;
  /// Defects lie in its first placement.
  void to_scene(Diagnosis& diagnosis) const;
  [[nodiscard]] Bounds bounds_of(const Mesh& mesh) const;

 private:
  std::vector<Placement> placements_{Placement{}};
  double stretch_ = 1;
};

void add_bounds(Bounds& total, const Bounds& more);

}  // namespace meshweld::io
