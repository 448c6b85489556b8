// A soup gets a tolerance weld, of which only the harmless clusters merge.
#include "ops/repair/soup.hpp"

#include <algorithm>

#include "mesh/bulk.hpp"
#include "mesh/face_geometry.hpp"

namespace meshweld::repair {
namespace {

/// A closed mesh of triangles has a sixth, one of quads a quarter, and a soup one. Below this, few edges are open, and
/// stitching one vertex at a time is quick enough.
constexpr double least_places_for_a_corner = 0.3;
/// Of the height of a thin face. No move this short can turn such a face over.
constexpr double widest_share_of_height = 0.1;

/// 0 if there are no values.
double quantile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto chosen = values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), chosen, values.end());
  return *chosen;
}

/// The first decile of a sample.
double height_of_thin_face(const Surface& surface) {
  constexpr u64 sampled_faces = 4096;
  const FaceView faces = surface.view();
  const Positions positions = surface.positions();
  std::vector<double> heights;
  for (u64 face = 0; face < faces.size(); face += 1 + faces.size() / sampled_faces) {
    double longest = 0;
    for_each_side(faces[face], [&](u32 a, u32 b) { longest = std::max(longest, length(positions[a] - positions[b])); });
    const double height = length(face_normal(positions, faces[face])) / longest;
    if (is_finite(height)) heights.push_back(height);
  }
  return quantile(std::move(heights), 0.1);
}

u64 count_open_edges(const Adjacency& adjacency) {
  const std::vector<u32>& halves = adjacency.irregular_halves();
  return parallel_sum(halves.size(), [&](u64 k) { return adjacency.is_open(halves[k]); });
}

Array<u32> anchors_within(const Surface& surface, double distance) {
  const Vertices places{surface.points.view(), {}, surface.objects.empty() ? nullptr : surface.objects.data()};
  const Weld clusters = weld(places, {.tolerance = distance, .execution = on_this_cpu()});
  return look_up(clusters.remap, clusters.anchors);
}

/// Judges each cluster of a weld by what merging all of them would do to the edges and faces around it.
class SoupClusters {
 public:
  SoupClusters(const Surface& surface, const Adjacency& adjacency, Array<u32> anchors, double noise)
      : surface_(surface),
        before_(adjacency),
        anchor_of_place_(std::move(anchors)),
        merged_indices_(look_up(surface.faces.indices, anchor_of_place_)),
        after_({merged_indices_, surface.faces.offsets}, surface.place_count()) {
    judge_clusters();
    excuse_touching_solids(noise);
  }

  /// If not, the faces are no soup but strips or tiles, and the weld would only zip up the corners of their holes.
  [[nodiscard]] bool closes_most_edges() const { return 2 * count_open_edges(after_) <= count_open_edges(before_); }

  /// Where a place goes.
  [[nodiscard]] u32 target_of(u32 place) const {
    const u32 anchor = anchor_of_place_[place];
    return closes_[anchor] != 0 && harms_[anchor] == 0 ? anchor : place;
  }

  /// Gives the surface its merged faces.
  void change_faces(Surface& surface) && {
    Array<u32>& indices = surface.faces.indices;
    const auto is_held_back = [&](u64 corner) { return target_of(indices[corner]) != merged_indices_[corner]; };
    if (parallel_find(indices.size(), is_held_back) == indices.size()) {
      indices = std::move(merged_indices_);
      surface.cache.adjacency = std::move(after_);
      return;
    }
    parallel_for(indices.size(), [&](u64 corner) { indices[corner] = target_of(indices[corner]); });
    surface.clear_cache();
  }

 private:
  void judge_clusters() {
    const FaceView faces = surface_.view();
    closes_ = filled<u8>(surface_.place_count(), 0);
    harms_ = filled<u8>(surface_.place_count(), 0);
    joins_sheets_ = filled<u8>(surface_.place_count(), 0);
    mark_closed_and_unused_places();

    const Positions positions = surface_.positions();
    Array<Vec3<float>> normals(faces.size());
    parallel_for(faces.size(), [&](u64 face) {
      const Point3 normal = face_normal(positions, after_.faces()[face]);
      normals[face] = vec3_cast<float>(unit_or_zero(normal));
      if (dot(normal, face_normal(positions, faces[face])) >= 0) return;
      for (const u32 anchor : after_.faces()[face]) raise_flag(harms_[anchor]);
    });

    const auto normal_at = [&](u32 half) { return vec3_cast<double>(normals[after_.face_of(half)]); };
    parallel_for(after_.size(), [&](u64 corner) {
      const auto half = static_cast<u32>(corner);
      if (after_.is_open(half) || (after_.is_paired(half) && !after_.stands_for_edge(half))) return;
      const auto mark_ends = [&](Array<u8>& marks) {
        raise_flag(marks[after_.from(half)]);
        raise_flag(marks[after_.to(half)]);
      };
      const bool is_folded =
          after_.is_paired(half) && is_fold(normal_at(half), normal_at(after_.radial(half)), after_.is_flipped(half));
      if (is_folded || after_.is_collapsed(half)) mark_ends(harms_);
      if (after_.is_non_manifold(half)) mark_ends(joins_sheets_);
      if (before_.is_open(half)) mark_ends(closes_);
    });
  }

  /// A cluster that makes an edge non-manifold is where solids touch if it is no wider than the others. A wider one
  /// would press separate sheets together.
  void excuse_touching_solids(double noise) {
    constexpr double widest_share_of_median = 3;
    const std::vector<u32> joining =
        parallel_select(joins_sheets_.size(), [&](u32 anchor) { return joins_sheets_[anchor] != 0; });
    if (joining.empty()) return;
    const Positions positions = surface_.positions();
    std::vector<double> radius(anchor_of_place_.size(), 0);
    for (u64 place = 0; place < radius.size(); ++place) {
      const u32 anchor = anchor_of_place_[place];
      radius[anchor] = std::max(radius[anchor], length(positions[place] - positions[anchor]));
    }
    std::vector<double> usual;
    for (u64 anchor = 0; anchor < radius.size(); ++anchor) {
      if (closes_[anchor] != 0 && harms_[anchor] == 0 && joins_sheets_[anchor] == 0) usual.push_back(radius[anchor]);
    }
    const double widest = std::max(noise, widest_share_of_median * quantile(std::move(usual), 0.5));
    for (const u32 anchor : joining) {
      if (radius[anchor] > widest) harms_[anchor] = 1;
    }
  }

  /// Only places on open edges may move or be moved to. One that has been merged already is no longer there.
  void mark_closed_and_unused_places() {
    Array<u8> is_open = filled<u8>(surface_.place_count(), 0);
    parallel_for(before_.size(), [&](u64 corner) {
      const auto half = static_cast<u32>(corner);
      if (!before_.is_open(half)) return;
      raise_flag(is_open[before_.from(half)]);
      raise_flag(is_open[before_.to(half)]);
    });
    parallel_for(is_open.size(), [&](u64 place) {
      if (is_open[place] == 0) raise_flag(harms_[anchor_of_place_[place]]);
    });
  }

  const Surface& surface_;
  const Adjacency& before_;
  Array<u32> anchor_of_place_;
  Array<u32> merged_indices_;  ///< If all clusters merge,
  Adjacency after_;            ///< and their adjacency.
  Array<u8> closes_;           ///< For each anchor, whether its cluster closes an edge,
  Array<u8> joins_sheets_;     ///< whether it makes one non-manifold,
  Array<u8> harms_;            ///< and whether it has to stay apart.
};

void record_merges(const SoupClusters& found, Surface& surface) {
  const Positions positions = surface.positions();
  struct Moves {
    u64 count = 0;
    double longest = 0;
  };
  const auto move_places = [&](u64 begin, u64 end) {
    Moves moves;
    for (auto place = static_cast<u32>(begin); place < end; ++place) {
      const u32 target = found.target_of(place);
      if (target == place) continue;
      surface.merged_into[place] = target;
      ++moves.count;
      moves.longest = std::max(moves.longest, length(positions[place] - positions[target]));
    }
    return moves;
  };
  for (const Moves& moves : map_blocks(surface.place_count(), move_places)) {
    surface.report.stitched_vertices += moves.count;
    surface.report.widest_gap = std::max(surface.report.widest_gap, moves.longest);
  }
}

}  // namespace

bool is_soup(const Surface& surface) {
  const auto corners = static_cast<double>(surface.faces.indices.size());
  return static_cast<double>(surface.place_count()) > least_places_for_a_corner * corners;
}

void stitch_soup(Surface& surface, double widest_gap) {
  if (!is_soup(surface)) return;
  const double diagonal = Tolerance::percent(100).distance_for(surface.points.view());
  const double noise = std::min(widest_gap, noise_share * diagonal);
  const double distance = std::min(is_finite(widest_gap) ? widest_gap : usual_gap_share * diagonal,
                                   widest_share_of_height * height_of_thin_face(surface));
  if (distance <= 0) return;

  Array<u32> anchors = anchors_within(surface, distance);
  SoupClusters found(surface, surface.adjacency(), std::move(anchors), noise);
  if (!found.closes_most_edges()) return;
  record_merges(found, surface);
  std::move(found).change_faces(surface);
}

}  // namespace meshweld::repair
