// Stitching closes cracks and T-junctions by merging boundary vertices and cutting boundary edges, narrowest gap first,
// as in Borodin, Novotni and Klein, "Progressive Gap Closing for Mesh Repairing" (2002). An edge is *odd* if an odd
// number of faces use it, so a closed surface has none.
//
// Two common cases go first, on all threads: a soup whose corners differ by noise, and vertices that lie on an edge but
// for rounding. The rest goes through the zipper, which runs again without the edits that closed nothing.
#include "ops/repair/stitch.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "base/arguments.hpp"
#include "base/union_find.hpp"
#include "mesh/bulk.hpp"
#include "mesh/face_geometry.hpp"
#include "ops/repair/zipper.hpp"
#include "ops/topology/chains.hpp"

namespace meshweld::repair {
namespace {

/// What rounding to six digits, or a chain of float arithmetic, does to a coordinate. In percent of the diagonal.
constexpr double rounding_noise = 0.001;

/// The limits for an automatic `max_gap`, in percent of the diagonal. Where two sides of a crack follow one curve with
/// different numbers of chords, a few slits come out wider than the rest. That they close completely shows that they
/// are no holes by design, so they get more room.
constexpr double usual_widest_gap = 0.1;
constexpr double usual_widest_pinhole = 0.2;

// ---- Soups: a tolerance weld, of which only the harmless clusters merge ----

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

/// Several threads may raise one at once.
void raise_flag(u8& flag) { std::atomic_ref(flag).store(1, std::memory_order_relaxed); }

u64 count_open_edges(const Adjacency& adjacency) {
  return parallel_sum(adjacency.size(), [&](u64 half) { return adjacency.is_open(static_cast<u32>(half)); });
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

// ---- Straight T-junctions: a path of short edges that runs back along a long one ----

/// One edge of the path that runs back along a long edge.
struct PathStep {
  u32 long_edge;
  u32 half;
  double share;  ///< Of the long edge, at the step's end. It is 0 for the last.
  double gap;
};

class PathFinder {
 public:
  PathFinder(const Surface& surface, const Adjacency& adjacency, std::span<const u32> odd_edges, double noise)
      : surface_(surface),
        adjacency_(adjacency),
        positions_(surface.positions()),
        edges_(odd_edges),
        noise_(noise),
        first_from_place_(surface.place_count(), no_index),
        next_from_place_(odd_edges.size()) {
    for (u32 k = 0; k < edges_.size(); ++k) {
      if (adjacency.is_open(edges_[k]))
        next_from_place_[k] = std::exchange(first_from_place_[adjacency.from(edges_[k])], k);
    }
  }

  /// Adds the whole path, or nothing.
  void add_path_along(u32 edge, std::vector<PathStep>& steps) const {
    if (!adjacency_.is_open(edge)) return;
    const std::size_t first = steps.size();
    u32 place = adjacency_.to(edge);
    for (double share = 1; share != 0;) {
      const std::optional<PathStep> step = step_from(place, share, edge);
      if (!step) return steps.resize(first);
      steps.push_back(*step);
      share = step->share;
      place = adjacency_.to(step->half);
    }
    if (!is_safe(std::span(steps).subspan(first))) steps.resize(first);
  }

 private:
  [[nodiscard]] std::optional<PathStep> step_from(u32 place, double share, u32 edge) const {
    constexpr int most_choices = 8;  // A busier vertex is left to the zipper.
    const u32 start = adjacency_.from(edge);
    u32 k = first_from_place_[place];
    for (int choice = 0; choice < most_choices && k != no_index; ++choice, k = next_from_place_[k]) {
      const u32 end = adjacency_.to(edges_[k]);
      if (end == start) return PathStep{edge, edges_[k], 0, 0};
      const Projection beside(positions_[end], positions_[start], positions_[adjacency_.to(edge)]);
      if (beside.share > 0 && beside.share < share && beside.distance <= noise_ && surface_.may_join(start, end))
        return PathStep{edge, edges_[k], beside.share, beside.distance};
    }
    return std::nullopt;
  }

  /// Anything doubtful is left to the zipper: a thin face, a step short enough to be merged, or sheets on each other.
  [[nodiscard]] bool is_safe(std::span<const PathStep> path) const {
    constexpr double widest_gap_in_heights = 0.1;
    const u32 edge = path.front().long_edge;
    const Point3 normal = face_normal(positions_, face_at(edge));
    const double height = length(normal) / length_of(edge);
    const u32 apex = adjacency_.to(adjacency_.next(edge));
    return std::ranges::all_of(path, [&](const PathStep& step) {
      const std::span<const u32> face = face_at(step.half);
      const bool is_distinct = length_of(step.half) > noise_ && step.gap < widest_gap_in_heights * length_of(step.half);
      return is_distinct && step.gap < widest_gap_in_heights * height && std::ranges::count(face, apex) == 0 &&
             !is_fold(unit_or_zero(normal), unit_or_zero(face_normal(positions_, face)), false);
    });
  }

  [[nodiscard]] std::span<const u32> face_at(u32 half) const { return adjacency_.faces()[adjacency_.face_of(half)]; }
  [[nodiscard]] double length_of(u32 half) const {
    return length(positions_[adjacency_.to(half)] - positions_[adjacency_.from(half)]);
  }

  const Surface& surface_;
  const Adjacency& adjacency_;
  Positions positions_;
  std::span<const u32> edges_;
  double noise_;
  Array<u32> first_from_place_;  ///< Linked lists of the open edges that start at each place.
  Array<u32> next_from_place_;
};

bool cut_straight_junctions(Surface& surface, const Adjacency& adjacency, std::span<const u32> odd_edges,
                            double noise) {
  const PathFinder finder(surface, adjacency, odd_edges, noise);
  const std::vector<PathStep> steps = collect_blocks<PathStep>(
      odd_edges.size(), [&](u64 k, std::vector<PathStep>& found) { finder.add_path_along(odd_edges[k], found); });

  std::vector<Cut> cuts;
  std::vector<bool> is_taken(adjacency.size(), false);
  for (auto first = steps.begin(); first != steps.end();) {
    const auto last = std::find_if(first, steps.end(), [](const PathStep& step) { return step.share == 0; });
    const std::span<const PathStep> path(std::exchange(first, last + 1), last + 1);
    const auto is_free = [&](const PathStep& step) { return !is_taken[step.half] && !is_taken[step.long_edge]; };
    if (!std::ranges::all_of(path, is_free)) continue;
    for (auto step = path.rbegin(); step != path.rend(); ++step) {
      is_taken[step->half] = true;
      is_taken[step->long_edge] = true;
      if (step->share == 0) continue;
      const u32 place = adjacency.to(step->half);
      const u64 across = surface.faces.corner_sources[adjacency.next(step->half)];
      cuts.push_back(
          {step->long_edge, step->share, place, across < surface.input_corners ? static_cast<u32>(across) : no_index});
      surface.note_cut(place, step->gap);
    }
  }
  if (!cuts.empty()) cut_faces(surface, cuts);
  return !cuts.empty();
}

// ---- Cracks ----

/// One run of the zipper on a copy of the boundary, and which of its edits are useful.
class Trial {
 public:
  Trial(BoundaryMesh start, const Surface& surface, const ZipRules& rules, const Gaps& gaps)
      : boundary_(std::move(start)),
        stitches_(zip(boundary_, surface, rules, gaps)),
        root_(counting(boundary_.boundary_size())),
        widest_gap_at_(boundary_.boundary_size(), not_stitched) {
    for (auto stitch = stitches_.rbegin(); stitch != stitches_.rend(); ++stitch) {
      if (stitch->into != no_index) root_[stitch->vertex] = root_[stitch->into];
      double& widest = widest_gap_at_[root_[stitch->vertex]];
      widest = std::max(widest, stitch->gap);
    }
    is_useful_.assign(root_.size(), false);
    if (rules.chain.empty()) {
      find_seams(gaps);
    } else {
      find_closed_chains(rules.chain);
    }
  }

  [[nodiscard]] bool made_edits() const { return !stitches_.empty(); }
  [[nodiscard]] bool all_are_useful() const {
    return std::ranges::all_of(stitches_, [&](const Stitch& stitch) { return is_useful_[root_[stitch.vertex]]; });
  }
  [[nodiscard]] std::vector<bool> useful_vertices() const {
    std::vector<bool> useful(root_.size());
    for (std::size_t vertex = 0; vertex < root_.size(); ++vertex) useful[vertex] = is_useful_[root_[vertex]];
    return useful;
  }

  /// A seam closes two odd edges and takes two cuts at most. So where odd edges have multiplied, the edits have only
  /// tangled sheets that lie on each other.
  void reject_tangles(const BoundaryMesh& start) {
    Array<u32> parents = counting(root_.size());
    const UnionFind loops{parents.data()};
    std::vector<i64> gained_at(root_.size(), 0);
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) {
      loops.join(vertex, root_[vertex]);
      gained_at[vertex] -= std::ranges::count_if(start.spokes(vertex), &Spoke::is_odd);
      for (const Spoke& spoke : boundary_.spokes(vertex)) {
        if (spoke.is_odd()) ++gained_at[vertex];
        if ((spoke.is_odd() || spoke.was_odd) && spoke.end < root_.size()) loops.join(vertex, spoke.end);
      }
    }
    std::vector<i64> gained_in_loop(root_.size(), 0);
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) gained_in_loop[loops.find(vertex)] += gained_at[vertex];
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) {
      if (gained_in_loop[loops.find(vertex)] > 0) is_useful_[vertex] = false;
    }
  }

  /// No seam may give a shell only one side, as a Moebius strip has. Of those that contradict each other, the ones
  /// that are wound alike stay, and then the longer. One that is hardly longer than its gap is no reason to flip a
  /// face.
  /// Returns whether it has found such a seam.
  bool reject_twists(const Adjacency& adjacency) {
    struct Seam {
      Joint joint;
      double length;
      u32 from;
      u32 to;
    };
    std::vector<Seam> seams = collect_blocks<Seam>(root_.size(), [&](u64 k, std::vector<Seam>& found) {
      const auto from = static_cast<u32>(k);
      for (const Spoke& spoke : boundary_.spokes(from)) {
        const u32 to = spoke.end;
        // Where a sliver has collapsed, even two edges that were never odd can meet.
        if (spoke.uses == 2 && from < to && to < root_.size() && (is_stitched(from) || is_stitched(to)))
          found.push_back(
              {boundary_.joint_on(from, to), length(boundary_.point(to) - boundary_.point(from)), from, to});
      }
    });
    const auto is_flipped = [&](u64 half) { return adjacency.is_flipped(static_cast<u32>(half)); };
    const bool has_flips = std::ranges::any_of(seams, &Joint::run_alike, &Seam::joint) ||
                           parallel_find(adjacency.size(), is_flipped) != adjacency.size();
    if (!has_flips) return false;

    std::ranges::stable_sort(seams, {}, [](const Seam& seam) { return std::pair(seam.joint.run_alike, -seam.length); });
    DoubleCover cover(adjacency, plain_partners(adjacency));
    bool has_twists = false;
    for (const Seam& seam : seams) {
      const double gap = std::max(widest_gap_at_[seam.from], widest_gap_at_[seam.to]);
      const bool is_doubtful = seam.joint.run_alike && gap > widest_share_of_edge * seam.length;
      if (cover.would_twist(seam.joint) || (is_doubtful && !cover.implies(seam.joint))) {
        is_useful_[seam.from] = false;
        is_useful_[seam.to] = false;
        has_twists = true;
      } else {
        cover.join(seam.joint);
      }
    }
    return has_twists;
  }

  void store(Surface& surface) const {
    boundary_.store(surface);
    for (const Stitch& stitch : stitches_) {
      const u32 place = boundary_.place(stitch.vertex);
      if (stitch.into != no_index) {
        surface.merge(place, boundary_.place(stitch.into));
      } else {
        surface.note_cut(place, stitch.gap);
      }
    }
  }

 private:
  using Spoke = BoundaryMesh::Spoke;
  static constexpr double not_stitched = -1;

  void find_seams(const Gaps& gaps) {
    for (const u32 vertex : parallel_select(root_.size(), [&](u32 v) { return is_stitched(v) && closes_something(v); }))
      is_useful_[vertex] = true;
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) {
      if (widest_gap_at_[vertex] > gaps.noise && is_tip_of_wedge(vertex)) reject_slit_from(vertex);
    }
  }

  /// A chain counts if no odd edge is left of it, and some face is: a loose scrap must not shrink to nothing.
  void find_closed_chains(const std::vector<u32>& chain) {
    std::vector<bool> is_open(root_.size(), false);
    std::vector<bool> has_faces(root_.size(), false);
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) {
      if (!ends_of(vertex, &Spoke::is_odd).empty()) is_open[chain[vertex]] = true;
      if (boundary_.face_count_at(vertex) != 0) has_faces[chain[vertex]] = true;
    }
    for (u32 vertex = 0; vertex < root_.size(); ++vertex)
      is_useful_[vertex] = has_faces[chain[vertex]] && !is_open[chain[vertex]];
  }

  [[nodiscard]] bool is_stitched(u32 vertex) const { return vertex < root_.size() && widest_gap_at_[vertex] >= 0; }

  [[nodiscard]] std::vector<u32> ends_of(u32 vertex, bool (Spoke::*is_wanted)() const) const {
    std::vector<u32> ends;
    for (const Spoke& spoke : boundary_.spokes(vertex)) {
      if ((spoke.*is_wanted)()) ends.push_back(spoke.end);
    }
    return ends;
  }

  [[nodiscard]] bool closes_something(u32 vertex) const {
    return !ends_of(vertex, &Spoke::is_seam).empty() || ends_of(vertex, &Spoke::is_odd).empty();
  }

  /// Whether the two boundaries go on from here side by side, as in the sharp corner of a hole.
  [[nodiscard]] bool is_tip_of_wedge(u32 vertex) const {
    constexpr double cosine_of_wedge = 0.9;
    const std::vector<u32> ends = ends_of(vertex, &Spoke::is_odd);
    if (ends.size() != 2) return false;
    const auto direction_to = [&](u32 end) { return unit_or_zero(boundary_.point(end) - boundary_.point(vertex)); };
    return dot(direction_to(ends[0]), direction_to(ends[1])) > cosine_of_wedge;
  }

  /// Whether the odd edges lead back to a vertex within so many steps.
  [[nodiscard]] bool is_on_loop_within(u32 start, std::size_t steps) const {
    u32 previous = no_index;
    u32 vertex = start;
    for (std::size_t step = 0; step < steps && vertex < root_.size(); ++step) {
      const std::vector<u32> ends = ends_of(vertex, &Spoke::is_odd);
      if (ends.size() != 2) return false;
      previous = std::exchange(vertex, ends[0] == previous ? ends[1] : ends[0]);
      if (vertex == start) return true;
    }
    return false;
  }

  /// A seam that leads from the tip of a wedge to a dead end has only moved the corner of a hole, unless
  /// it has more edges than the hole has left.
  void reject_slit_from(u32 tip) {
    std::vector<u32> slit{tip};
    std::vector<u32> onward = ends_of(tip, &Spoke::is_seam);
    while (onward.size() == 1 && onward[0] != tip) {
      const u32 vertex = onward[0];
      if (vertex >= root_.size() || !ends_of(vertex, &Spoke::is_odd).empty()) return;
      onward = ends_of(vertex, &Spoke::is_seam);
      std::erase(onward, slit.back());
      slit.push_back(vertex);
    }
    if (!onward.empty() || is_on_loop_within(tip, slit.size() - 1)) return;
    for (const u32 vertex : slit) is_useful_[vertex] = false;
  }

  BoundaryMesh boundary_;
  std::vector<Stitch> stitches_;
  Array<u32> root_;                    ///< The vertex that each one ends up in.
  std::vector<double> widest_gap_at_;  ///< Of the stitches that end up there.
  std::vector<bool> is_useful_;
};

bool zip_what_is_useful(const BoundaryMesh& start, ZipRules rules, const Gaps& gaps, const Adjacency& adjacency,
                        Surface& surface) {
  constexpr int most_trials = 12;  // After that, edits that are merely useless may stay.
  for (int trials = 1;; ++trials) {
    Trial trial(start, surface, rules, gaps);
    if (!trial.made_edits()) return false;
    if (trials > 1) trial.reject_tangles(start);  // The first has many edits that are about to go anyway.
    const bool has_twists = trial.reject_twists(adjacency);
    if (trial.all_are_useful() || (trials >= most_trials && !has_twists)) {
      trial.store(surface);
      return true;
    }
    rules.takes_part = trial.useful_vertices();
  }
}

/// The last resort, for what is left where a crack meets fine detail: a short chain of odd edges is closed by itself,
/// under looser rules, if it then closes altogether.
bool close_pinholes(Surface& surface, const Adjacency& adjacency, const std::vector<u32>& odd_edges, const Gaps& gaps) {
  constexpr u32 most_edges = 32;
  const Chains chains(adjacency, odd_edges);
  std::vector<u32> edges_in_chain(chains.count, 0);
  for (const u32 chain : chains.chain_of_edge) ++edges_in_chain[chain];
  std::vector<u32> edges;
  Array<u32> chain_of_place(surface.place_count());
  for (std::size_t k = 0; k < odd_edges.size(); ++k) {
    if (edges_in_chain[chains.chain_of_edge[k]] > most_edges) continue;
    edges.push_back(odd_edges[k]);
    chain_of_place[adjacency.from(odd_edges[k])] = chains.chain_of_edge[k];
    chain_of_place[adjacency.to(odd_edges[k])] = chains.chain_of_edge[k];
  }
  if (edges.empty()) return false;

  BoundaryMesh start(surface, adjacency, edges);
  start.allow_knife_edges();
  ZipRules rules{std::vector<bool>(start.boundary_size(), true), std::vector<u32>(start.boundary_size())};
  std::vector<u32> first_vertex(chains.count, no_index);
  for (u32 vertex = 0; vertex < start.boundary_size(); ++vertex) {
    u32& first = first_vertex[chain_of_place[start.place(vertex)]];
    first = std::min(first, vertex);
    rules.chain[vertex] = first;
  }
  return zip_what_is_useful(start, std::move(rules), {gaps.noise, gaps.widest_pinhole}, adjacency, surface);
}

bool close_cracks(Surface& surface, const Adjacency& adjacency, const std::vector<u32>& odd_edges, const Gaps& gaps) {
  const BoundaryMesh start(surface, adjacency, odd_edges);
  return zip_what_is_useful(start, {std::vector<bool>(start.boundary_size(), true)}, gaps, adjacency, surface);
}

}  // namespace

void check_max_gap(const Tolerance& max_gap) { check_tolerance(max_gap.value(), "`max_gap`"); }

Gaps gaps_for(const Surface& surface, const Tolerance& max_gap) {
  const double one_percent = Tolerance::percent(1).distance_for(surface.points.view());
  const double noise = rounding_noise * one_percent;
  if (max_gap.kind() == Tolerance::Kind::automatic)
    return {noise, usual_widest_gap * one_percent, usual_widest_pinhole * one_percent};
  const double widest = max_gap.kind() == Tolerance::Kind::distance ? max_gap.value() : max_gap.value() * one_percent;
  return {std::min(widest, noise), widest};
}

void stitch_soup(Surface& surface, const Gaps& gaps) {
  const auto corners = static_cast<double>(surface.faces.indices.size());
  const double distance = std::min(gaps.widest, widest_share_of_height * height_of_thin_face(surface));
  if (static_cast<double>(surface.place_count()) <= least_places_for_a_corner * corners || distance <= 0) return;

  Array<u32> anchors = anchors_within(surface, distance);
  SoupClusters found(surface, surface.adjacency(), std::move(anchors), gaps.noise);
  if (!found.closes_most_edges()) return;
  record_merges(found, surface);
  std::move(found).change_faces(surface);
}

bool stitch(Surface& surface, const Gaps& gaps) {
  const Adjacency& adjacency = surface.adjacency();
  const std::vector<u32> odd_edges =
      adjacency.edges_where([&](u32 half) { return !adjacency.is_paired(half) && adjacency.uses(half) % 2 == 1; });
  if (odd_edges.empty()) return false;
  return cut_straight_junctions(surface, adjacency, odd_edges, gaps.noise) ||
         close_cracks(surface, adjacency, odd_edges, gaps) || close_pinholes(surface, adjacency, odd_edges, gaps);
}

}  // namespace meshweld::repair
