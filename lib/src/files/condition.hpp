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
  [[nodiscard]] bool wants_topology() const;
  void look_before(const Mesh& mesh);
  void add_topology_and_diagnosis(FileReport& report);
  [[nodiscard]] Diagnosis diagnose_as_written(const Mesh& mesh) const;
  [[nodiscard]] Diagnosis diagnose_group(const MeshGroup& group) const;
  [[nodiscard]] bool weld_has_pinched(const FileReport& report) const;
  [[nodiscard]] bool welding_together_would_close_more(const MeshGroup& group) const;

  Contents& contents_;
  const FileWeldOptions& options_;
  const Codec& output_;
  const WriteOptions& write_options_;
  MeshTopology before_;
  std::vector<Elements> old_faces_;  ///< For each mesh. Empty for one that no weld could pinch.
  std::vector<u64> old_vertex_counts_;
};

}  // namespace meshweld::io
