// One shaded view of a mesh, with its defects marked.
#pragma once

#include <memory>
#include <optional>

#include "meshweld/tolerance.hpp"
#include "preview/camera.hpp"
#include "preview/colours.hpp"
#include "preview/paint.hpp"

namespace meshweld::io {

// The two panels of a preview often show one shape, with and without its equal positions merged. What goes by the shape
// alone is then worked out once.

class ShapeCache {
 public:
  explicit ShapeCache(const Tolerance& max_gap) : max_gap_(max_gap) {}

  /// Forgets what it holds, unless the mesh has the shape of the one before.
  void turn_to(const Mesh& mesh);

  /// For that mesh. The camera is always the same.
  std::shared_ptr<const Painting> painting_of(const Mesh& mesh, const Camera& camera);
  const std::vector<Point3>& t_junctions();

 private:
  Tolerance max_gap_;
  Mesh merged_;
  std::shared_ptr<const Painting> plain_painting_;
  std::optional<std::vector<Point3>> t_junctions_;
};

/// The mesh whose defects are marked.
struct Marked {
  const Mesh& mesh;
  std::vector<u32> crossing_faces;
};

MarkCounts draw_view(const Mesh& mesh, const Marked& marked, const Camera& camera, ShapeCache& cache, Canvas& canvas,
                     int left, int top);

}  // namespace meshweld::io
