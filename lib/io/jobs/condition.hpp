// The condition of a job's meshes, as the next program will find it.
#pragma once

#include "formats/contents.hpp"
#include "meshweld/weld_file.hpp"

namespace meshweld::io {

/// Fills in what a report says of topology and defects, as far as the options ask for it.
class Condition {
 public:
  /// Looks at the meshes before their weld. `output` and `write_options` say how they will be written.
  Condition(Contents& contents, const FileWeldOptions& options, const Codec& output, const WriteOptions& write_options);

  /// Looks at them after it.
  void add_to(FileReport& report);

 private:
  /// What is kept of a mesh from before its weld. It is surveyed afterwards where it can be, since the weld often
  /// leaves the very mesh to be surveyed.
  struct OldMesh {
    u64 vertex_count = 0;
    Mesh bare{};  ///< With faces if the weld could pinch it, and with positions too if its survey is put off.
    bool becomes_its_merged_form = false;
    std::optional<MeshTopology> topology{};
  };

  /// What a reader gets of some meshes.
  struct Findings {
    MeshTopology topology{};  ///< By indices.
    Diagnosis diagnosis{};
    bool surface_spans_objects = false;

    void add(const Findings& more);
  };

  [[nodiscard]] bool wants_topology() const;
  void look_before(const Mesh& mesh);
  /// `now` is that of the welded mesh, if it is known.
  [[nodiscard]] MeshTopology topology_before(std::size_t mesh, const std::optional<MeshTopology>& now) const;
  void add_topology_and_diagnosis(FileReport& report);
  [[nodiscard]] Findings examine_without_indices(const Mesh& mesh) const;
  [[nodiscard]] Findings examine_stored_meshes(const Mesh& mesh) const;
  [[nodiscard]] bool is_better_whole(const Mesh& mesh, const MeshTopology& stored) const;
  [[nodiscard]] Diagnosis diagnose_without_seams(const Mesh& mesh) const;
  [[nodiscard]] Diagnosis diagnose_group(const MeshGroup& group) const;
  [[nodiscard]] bool weld_has_pinched(const FileReport& report) const;
  [[nodiscard]] bool welding_together_would_close_more(const MeshGroup& group) const;

  Contents& contents_;
  const FileWeldOptions& options_;
  const Codec& output_;
  const WriteOptions& write_options_;
  std::vector<OldMesh> old_meshes_;
};

}  // namespace meshweld::io
