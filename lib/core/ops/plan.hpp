// The steps of a weld, in their order. It stands nowhere else.
//
// Three executors carry a plan out: weld_mesh.cpp on meshes, weld_arrays.cpp on arrays in host or device memory, and
// jobs/in_parts/weld_block_mesh.cpp on blocks. Each has a case for the steps that it can do, and refuses any other.
// A job on files then fits the result to its format.
#pragma once

#include <vector>

#include "meshweld/weld_mesh.hpp"
#include "platform/callback.hpp"

namespace meshweld {

enum class Step {
  reframe,  ///< The scale and the up axis.
  search,   ///< Finds which vertices merge, and for a repair, makes a `Surface` of the welded faces.
  // These edit that surface, and leave the mesh alone.
  close_gaps,  ///< Stitches and, for `repair`, drops needless faces.
  orient,
  split,
  fill_holes,
  separate_sheets,
  // These edit the mesh.
  merge,  ///< Takes over the surface's faces, and merges the vertices.
  clean_faces,
  shade_patches,
  merge_corner_values,
  drop_unused,  ///< For `repair`, at least those that only dropped faces used.
  normals,
};

inline bool uses_tolerance(const MeshWeldOptions& options) {
  return !options.tolerance.is_exact() || options.weld.tolerance != 0;
}

inline bool repairs_fully(const MeshWeldOptions& options) {
  return options.repair || options.fill_holes != FillHoles::none;
}

class Plan {
 public:
  /// Throws `invalid_argument` for values that no mesh can take.
  explicit Plan(const MeshWeldOptions& options);

  [[nodiscard]] bool has(Step step) const;
  /// Whether any step edits a surface.
  [[nodiscard]] bool repairs() const;

  /// Calls `carry_out` with each step, and shares out the progress. `on_progress` hears only the steps that leave the
  /// mesh alone, so that cancelling does too. If it is empty, the caller's listener hears all.
  void run(Callback<Step> carry_out, const ProgressHandler& on_progress = {}) const;

 private:
  struct PlannedStep {
    Step step;
    double work;  ///< Roughly, with a search as 1.
  };

  std::vector<PlannedStep> steps_;
};

/// For a step that an executor has no case for. `where` is such as "in parts".
[[noreturn]] void refuse_step(Step step, const char* where);

}  // namespace meshweld
