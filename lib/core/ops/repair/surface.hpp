// The bare faces that a repair works on, and the record of its changes.
#pragma once

#include <optional>
#include <vector>

#include "base/point_tree.hpp"
#include "mesh/adjacency.hpp"
#include "mesh/blend.hpp"
#include "mesh/columns.hpp"
#include "meshweld/weld_mesh.hpp"

namespace meshweld::repair {

struct Gaps {
  double noise;   ///< Vertices this close differ only by rounding.
  double widest;  ///< Nothing moves further, except to close a pinhole.
  double widest_pinhole = widest;
};

/// Faces between places. A place is a cluster of the weld, whatever the attributes of its vertices.
struct Surface {
  /// The faces of a checked mesh after a weld of its positions, without those that collapse.
  Surface(const Mesh& mesh, const Weld& places);

  [[nodiscard]] FaceView view() const { return {faces.indices, faces.offsets}; }
  [[nodiscard]] u64 place_count() const { return points.rows(); }
  [[nodiscard]] Positions positions() const { return Positions(points.view()); }
  [[nodiscard]] Adjacency adjacency() const { return {view(), place_count()}; }
  [[nodiscard]] bool may_join(u32 a, u32 b) const { return objects.empty() || objects[a] == objects[b]; }

  /// A number for the two input vertices of a half-edge. Nothing if it ends at a cut.
  [[nodiscard]] std::optional<u64> input_edge(const Adjacency& adjacency, u32 half) const;

  /// Whether no step has changed it.
  [[nodiscard]] bool is_as_welded() const {
    return repeats.empty() &&
           report.stitched_vertices + report.cut_edges + report.turned_faces + report.split_vertices == 0;
  }

  /// Where a place is after stitching.
  [[nodiscard]] u32 stitched(u32 place) const {
    while (merged_into[place] != place) place = merged_into[place];
    return place;
  }
  /// These two record an edit. The caller changes the faces.
  void merge(u32 place, u32 into);
  void note_cut(u32 place, double gap);
  /// Returns its number. It belongs to the object of another place.
  u32 add_place(const Point3& at, u32 beside);
  void move(u32 place, const Point3& to);

  Column points;         ///< A row for each place. Splitting adds copies.
  Array<u32> objects{};  ///< If not empty, only places of one object are stitched.
  /// The sources are the input's faces and corners. A source from `input_corners` on is a blend.
  CleanFaces faces;
  u64 input_corners;
  std::span<const u32> input_indices;  ///< The mesh's own, so valid until it is rebuilt.

  Array<u32> merged_into;
  std::vector<Blend> blends{};    ///< They name corner sources.
  std::vector<u32> cut_at{};      ///< The place of each cut.
  std::vector<u64> repeats{};     ///< The input faces that were dropped as repeats.
  std::vector<bool> is_turned{};  ///< For each face; empty if none is.
  RepairReport report{};
};

/// Builds the next faces of a surface, in the order of their sources.
class FaceList {
 public:
  explicit FaceList(const Surface& surface);

  void add_corner(u32 place, u64 source);
  void end_face(u64 source);
  /// Passes over one of the surface's faces, for which any number may then be added. Those before it stay as they are.
  void replace(u64 face);
  CleanFaces take();

 private:
  void keep_up_to(u64 end);

  const Surface& surface_;
  u64 next_face_ = 0;
  CleanFaces made_;
};

}  // namespace meshweld::repair
