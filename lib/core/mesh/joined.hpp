// The bare faces of several meshes that lie in one space, numbered one after another.
#pragma once

#include <vector>

#include "meshweld/execution.hpp"
#include "meshweld/mesh.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// A mesh's positions and faces, without attributes.
Mesh bare_faces(const Mesh& mesh);
/// Whether two meshes have the same positions and faces, bit for bit.
bool have_same_bare_faces(const Mesh& a, const Mesh& b);

/// It points at a single mesh, and copies several.
class JoinedMeshes {
 public:
  /// Where one mesh starts.
  struct Start {
    u64 vertex = 0;
    u64 face = 0;
    u64 corner = 0;
  };

  explicit JoinedMeshes(const std::vector<const Mesh*>& meshes);

  [[nodiscard]] const Mesh& whole() const { return only_ != nullptr ? *only_ : joined_; }
  /// `start(meshes.size())` is the end of the last.
  [[nodiscard]] const Start& start(std::size_t mesh) const { return starts_[mesh]; }

 private:
  const Mesh* only_;
  Mesh joined_;
  std::vector<Start> starts_;
};

/// A mesh's bare faces, with equal positions merged.
Mesh merged_by_position(const Mesh& mesh, const Execution& execution);

}  // namespace meshweld
