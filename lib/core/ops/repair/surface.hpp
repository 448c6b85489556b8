// The bare faces that the operations of a repair edit, and the record of what they did. `rebuild` hands it back.
//
// A *place* is a vertex of the surface: a cluster of the weld of the positions. The mesh may have several vertices
// there, whose attributes differ.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "base/point_tree.hpp"
#include "mesh/adjacency.hpp"
#include "mesh/changes.hpp"
#include "mesh/columns.hpp"
#include "meshweld/weld_mesh.hpp"
#include "ops/repair/looks.hpp"
#include "ops/topology/shells.hpp"

namespace meshweld::repair {

/// For each face of a surface, whether it is in the set.
using FaceSet = std::vector<bool>;

/// In order.
inline std::vector<u32> faces_in(const FaceSet& set) {
  return parallel_select(set.size(), [&](u32 face) { return set[face]; });
}

/// Marks the source of a face that the input lacks. The rest of the number is that of the face that it follows.
inline constexpr u64 added_face = u64{1} << 63;

inline u64 input_face_of(u64 source) { return source & ~added_face; }

inline bool may_join(std::span<const u32> objects, u32 a, u32 b) { return objects.empty() || objects[a] == objects[b]; }

/// What has been worked out from a surface's faces, so that the next operation need not do it again. It points into
/// those faces, so a copy starts empty.
struct SurfaceCache {
  SurfaceCache() = default;
  SurfaceCache(const SurfaceCache& /*other*/) {}
  SurfaceCache(SurfaceCache&&) noexcept = default;
  SurfaceCache& operator=(const SurfaceCache&) = delete;
  SurfaceCache& operator=(SurfaceCache&&) noexcept = default;
  ~SurfaceCache() = default;

  std::optional<Adjacency> adjacency;
  std::optional<FaceEdits> edits;  ///< Since the adjacency was made, which is then of no use as it is.
  std::optional<Shells> plain_shells;
  Partners partners;  ///< Those that `orient` went by, or empty.
};

struct MovedCorner {
  u32 corner;
  u32 place;
};

struct Surface {
  /// The faces of a checked mesh after a weld of its positions, without those that collapse.
  Surface(const Mesh& mesh, const Weld& places);
  /// Some places of another, with faces between them.
  Surface(const Surface& whole, const Array<u32>& places, CleanFaces own_faces);

  [[nodiscard]] FaceView view() const { return {faces.indices, faces.offsets}; }
  [[nodiscard]] u64 place_count() const { return points.rows(); }
  [[nodiscard]] Positions positions() const { return Positions(points.view()); }
  [[nodiscard]] bool may_join(u32 a, u32 b) const { return repair::may_join(objects, a, b); }

  /// Made when it is first asked for, and valid until the faces change.
  const Adjacency& adjacency();
  Adjacency take_adjacency();
  /// By the edges that have two faces. Likewise, and valid until a place moves.
  const Shells& plain_shells();
  /// Call it after the last operation, to free the memory.
  void clear_cache() { cache = SurfaceCache(); }
  void set_faces(CleanFaces new_faces);
  /// Gives corners other places, which need not exist yet.
  void move_corners(std::span<const MovedCorner> moves);
  /// Returns their sources.
  std::vector<u64> drop_faces(const FaceSet& dropped);

  [[nodiscard]] u64 input_face(u32 face) const { return input_face_of(faces.face_sources[face]); }
  /// The input's corner that a corner comes from or, for a blend, is nearest to.
  [[nodiscard]] u64 input_corner(u32 corner) const;
  /// Whether two faces have one material, and the same UVs and colours at the places that they share or, if there are
  /// none, at their first corners.
  [[nodiscard]] bool look_alike(u32 face, u32 other) const;
  /// Returns its number as a corner source.
  u64 add_blend(const Blend& blend);

  /// A number for the two input vertices of a half-edge. Nothing if it ends at a cut.
  [[nodiscard]] std::optional<u64> input_edge(const Adjacency& adjacency, u32 half) const;

  /// Whether no operation has changed it.
  [[nodiscard]] bool is_as_welded() const {
    return !has_new_faces && !has_added_places() &&
           report.stitched_vertices + report.turned_faces + report.separated_vertices == 0;
  }
  [[nodiscard]] bool has_added_places() const { return place_count() != welded_places; }

  /// The normal of a face as it will be wound, twice its area long.
  [[nodiscard]] Point3 final_normal(u32 face) const;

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
  /// Adds a copy of each of some places.
  void copy_places(const std::vector<u32>& originals);
  void move(u32 place, const Point3& to);

  Column points;         ///< A row for each place. Splitting adds copies.
  u64 welded_places;     ///< How many there were at the start.
  Array<u32> objects{};  ///< If not empty, only places of one object are stitched.
  /// The sources are the input's faces and corners. A source from `input_corners` on is a blend.
  CleanFaces faces;
  u64 input_corners;
  std::span<const u32> input_indices;  ///< The mesh's own, so valid until it is rebuilt.

  Array<u32> merged_into;
  Looks looks{};
  /// Whether a face crosses any of a larger surface that this one was taken out of.
  std::function<bool(const Positions&, std::span<const u32>)> crosses_outside =
      [](const Positions&, std::span<const u32>) { return false; };
  bool has_new_faces = false;
  std::vector<Blend> blends{};  ///< They name corner sources.
  std::vector<u32> cut_at{};    ///< The place of each cut.
  std::vector<u64> repeats{};   ///< The input faces that were dropped as repeats,
  std::vector<u64> hidden{};    ///< and as hidden.
  /// For each face, whether `rebuild` is to reverse it. Empty before `orient`.
  std::vector<bool> is_turned{};
  /// One in each shell whose patch runs into another part. It may stick out of that, and so is never made a cavity.
  std::vector<u32> places_of_bodies{};
  RepairReport report{};
  SurfaceCache cache{};
};

/// Builds the next faces of a surface, in the order of their sources.
class FaceList {
 public:
  explicit FaceList(const Surface& surface);

  void add_corner(u32 place, u64 source);
  void end_face(u64 source);
  /// Passes over one of the surface's faces, for which any number may then be added. Those before it stay as they are.
  void replace(u64 face);
  /// Keeps the faces up to and with this one, after which any number may be added.
  void follow(u64 face) { keep_up_to(face + 1); }
  CleanFaces take();

 private:
  void keep_up_to(u64 end);

  /// Faces that stay, and that `take` copies on all threads.
  struct Kept {
    u64 begin;
    u64 end;
    u64 new_face;
    u64 new_corner;
  };

  const Surface& surface_;
  u64 next_face_ = 0;
  std::vector<Kept> kept_;
  CleanFaces made_;
};

CleanFaces faces_without(const Surface& surface, const FaceSet& dropped);

struct Cut {
  u32 half;
  double share;  ///< How far along the half-edge it is.
  u32 place;
  u32 neighbour;  ///< The input corner that the faces across the edge have there, or `no_index`.

  bool operator<(const Cut& other) const { return std::pair(half, share) < std::pair(other.half, other.share); }
};

/// Gives the face of each half-edge a corner at the place, without any check. A polygon only gains corners, and a
/// triangle becomes several. The cuts have to be sorted.
void cut_faces(Surface& surface, std::span<const Cut> cuts);

}  // namespace meshweld::repair
