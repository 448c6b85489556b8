#pragma once

#include <optional>

#include "preview/colours.hpp"
#include "preview/mark_layer.hpp"
#include "preview/shape_cache.hpp"

namespace meshweld::io {

/// The defects of a mesh, drawn over a finished surface.
class DefectMarks {
 public:
  /// The cache has been turned to the mesh.
  DefectMarks(const Mesh& mesh, const Camera& camera, const DepthBuffer& surface, ShapeCache& cache);

  [[nodiscard]] const MarkCounts& counts() const { return counts_; }
  /// What the marks make of the surface's colour at a sample.
  [[nodiscard]] Colour over(Colour colour, int sample) const;

 private:
  std::array<std::optional<MarkLayer>, mark_colours.size()> layers_;  ///< By `Mark`. Only those with a mark exist.
  MarkCounts counts_{};
};

}  // namespace meshweld::io
