// Stitching closes cracks and T-junctions by merging boundary vertices and cutting boundary edges, narrowest gap first,
// as in Borodin, Novotni and Klein, "Progressive Gap Closing for Mesh Repairing" (2002). An edge is *odd* if an odd
// number of faces use it, so a closed surface has none.
//
// Vertices that lie on an edge but for rounding go first, on all threads. The rest goes through the zipper, which runs
// again without the edits that closed nothing or made faces cross.
#include "ops/repair/stitch.hpp"

#include <algorithm>
#include <optional>

#include "base/union_find.hpp"
#include "mesh/face_geometry.hpp"
#include "mesh/face_tree.hpp"
#include "ops/repair/junctions.hpp"
#include "ops/repair/soup.hpp"
#include "ops/repair/zipper.hpp"

namespace meshweld::repair {
namespace {

/// Finds the faces that edits have made cross others, and that crossed none before.
class CrossingGuard {
 public:
  CrossingGuard(const Surface& surface, const BoundaryMesh& start, const Gaps& gaps)
      : surface_(surface), before_(surface.view(), surface.positions(), faces_in_reach(surface, start, gaps)) {}

  /// The vertices of those faces.
  [[nodiscard]] std::vector<u32> vertices_at_new_crossings(const BoundaryMesh& edited) const {
    const BoundaryMesh::Edits edits = edited.edits();
    const FaceView faces{edits.faces.indices, edits.faces.offsets};
    const std::vector<u32> checked =
        short_among(faces, parallel_select(faces.size(), [](u32 /*face*/) { return true; }));
    const std::vector<u32> among_themselves = FaceTree(faces, edited.positions(), checked).crossing_faces();
    FaceSet is_replaced(surface_.view().size(), false);
    for (const u32 face : edits.replaced) is_replaced[face] = true;
    const auto is_unchanged = [&](u32 face) { return !is_replaced[face]; };
    return collect_blocks<u32>(
        checked.size(),
        [&](u64 k, std::vector<u32>& vertices) {
          const u32 face = checked[k];
          const bool crosses = std::ranges::binary_search(among_themselves, face) ||
                               before_.crosses(edited.positions(), faces[face], is_unchanged) ||
                               surface_.crosses_outside(edited.positions(), faces[face]);
          if (crosses && !crossed_before(edits.faces.face_sources[face]))
            vertices.insert(vertices.end(), faces[face].begin(), faces[face].end());
        },
        searches_in_a_task);
  }

 private:
  /// The triangles of a very long polygon all lie near each other, and would take long to compare.
  static std::vector<u32> short_among(const FaceView& faces, std::vector<u32> some) {
    constexpr std::size_t most_corners = 1000;
    std::erase_if(some, [&](u32 face) { return faces[face].size() > most_corners; });
    return some;
  }

  static std::vector<u32> faces_in_reach(const Surface& surface, const BoundaryMesh& start, const Gaps& gaps) {
    std::vector<AlignedBox> boxes;
    for (const u32 held : start.held_faces()) {
      const std::span<const u32> face = surface.view()[held];
      boxes.push_back(box_of(surface.positions(), face).grown(gaps.widest_at(face[0])));
    }
    return short_among(surface.view(), faces_near(surface.view(), surface.positions(), std::move(boxes)));
  }

  [[nodiscard]] bool crossed_before(u64 face) const {
    return before_.crosses(surface_.positions(), surface_.view()[face], [&](u32 other) { return other != face; }) ||
           surface_.crosses_outside(surface_.positions(), surface_.view()[face]);
  }

  const Surface& surface_;
  FaceTree before_;
};

/// One run of the zipper on a copy of the boundary, and which of its edits are useful.
class Trial {
 public:
  /// For pinholes, `chain` names a vertex of the chain of each. Otherwise it is empty.
  Trial(BoundaryMesh start, const Candidates& candidates, const ZipRules& rules, const Gaps& gaps,
        const std::vector<u32>& chain)
      : boundary_(std::move(start)),
        stitches_(zip(boundary_, candidates, rules, gaps)),
        root_(counting(boundary_.boundary_size())),
        widest_gap_at_(boundary_.boundary_size(), not_stitched) {
    for (auto stitch = stitches_.rbegin(); stitch != stitches_.rend(); ++stitch) {
      if (stitch->into != no_index) root_[stitch->vertex] = root_[stitch->into];
      double& widest = widest_gap_at_[root_[stitch->vertex]];
      widest = std::max(widest, stitch->gap);
    }
    is_useful_.assign(root_.size(), false);
    if (chain.empty()) {
      find_seams(gaps);
    } else {
      find_closed_chains(chain);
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

  [[nodiscard]] bool has_wedges() const { return !wedge_tips_.empty(); }

  /// Judges the loops that the edits have tied together. A seam closes two odd edges and takes two cuts at most, so
  /// where odd edges have multiplied, the edits have only tangled sheets that lie on each other. Where seams end in
  /// wedges and leave most edges odd, they have caught sheets that pass each other by chance, as strands of hair do.
  void reject_tangles(const BoundaryMesh& start, const Gaps& gaps) {
    constexpr i64 odd_edges_for_a_closed_one = 4;
    struct Loops {
      i64 odd_before = 0;  ///< Both count an edge at each end.
      i64 closed = 0;
      bool has_wedge = false;
    };
    Array<u32> parents = counting(root_.size());
    const UnionFind tied{parents.data()};
    std::vector<Loops> at_vertex(root_.size());
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) {
      tied.join(vertex, root_[vertex]);
      const std::vector<Spoke> spokes = boundary_.spokes(vertex);
      Loops& own = at_vertex[vertex];
      own.odd_before = boundary_.revision(vertex) == 0 ? count_odd(spokes) : count_odd(start.spokes(vertex));
      own.closed = own.odd_before - count_odd(spokes);
      for (const Spoke& spoke : spokes) {
        if ((spoke.is_odd() || spoke.was_odd) && spoke.end < root_.size()) tied.join(vertex, spoke.end);
      }
    }
    std::vector<Loops> all(root_.size());
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) {
      all[tied.find(vertex)].odd_before += at_vertex[vertex].odd_before;
      all[tied.find(vertex)].closed += at_vertex[vertex].closed;
    }
    for (const u32 tip : wedge_tips_) all[tied.find(tip)].has_wedge = true;
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) {
      const Loops& loops = all[tied.find(vertex)];
      const bool is_by_chance = loops.has_wedge && loops.closed * odd_edges_for_a_closed_one < loops.odd_before;
      if (loops.closed < 0 || (is_by_chance && is_beyond_noise(vertex, gaps))) is_useful_[vertex] = false;
    }
  }

  /// No seam may give a shell only one side, as a Moebius strip has. Of those that contradict each other, the ones
  /// that are wound alike stay, and then the longer. One that is hardly longer than its gap is no reason to flip a
  /// face.
  /// Returns whether it has found such a seam.
  bool reject_twists(const Adjacency& adjacency, std::optional<DoubleCover>& cover_before) {
    struct Seam {
      Joint joint;
      double length;
      u32 from;
      u32 to;
    };
    std::vector<Seam> seams = collect_blocks<Seam>(root_.size(), [&](u64 k, std::vector<Seam>& found) {
      const auto from = static_cast<u32>(k);
      if (boundary_.revision(from) == 0) return;
      for (const Spoke& spoke : boundary_.spokes(from)) {
        const u32 to = spoke.end;
        // Where a sliver has collapsed, even two edges that were never odd can meet.
        if (spoke.uses == 2 && from < to && to < root_.size() && (is_stitched(from) || is_stitched(to)))
          found.push_back(
              {boundary_.joint_on(from, to), length(boundary_.point(to) - boundary_.point(from)), from, to});
      }
    });
    const bool has_flips =
        std::ranges::any_of(seams, &Joint::run_alike, &Seam::joint) || !adjacency.flipped_edges().empty();
    if (!has_flips) return false;

    std::ranges::stable_sort(seams, {}, [](const Seam& seam) { return std::pair(seam.joint.run_alike, -seam.length); });
    if (!cover_before) cover_before.emplace(adjacency, Partners());
    DoubleCover cover = *cover_before;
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

  /// Where a stitch has made faces cross, its other side is to give way instead. If that has been tried, it is not
  /// made. Returns whether there is such a stitch.
  bool reject_crossings(const CrossingGuard& guard, std::vector<bool>& goes_other_way) {
    std::vector<bool> is_blamed(root_.size(), false);
    for (const u32 vertex : guard.vertices_at_new_crossings(boundary_)) {
      if (is_stitched(vertex)) is_blamed[vertex] = true;
    }
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) {
      if (!is_blamed[root_[vertex]]) continue;
      if (goes_other_way[vertex]) is_useful_[root_[vertex]] = false;
      goes_other_way[vertex] = true;
    }
    return std::ranges::count(is_blamed, true) != 0;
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

  static i64 count_odd(const std::vector<Spoke>& spokes) { return std::ranges::count_if(spokes, &Spoke::is_odd); }

  void find_seams(const Gaps& gaps) {
    for (const u32 vertex : parallel_select(root_.size(), [&](u32 v) { return is_stitched(v) && closes_something(v); }))
      is_useful_[vertex] = true;
    wedge_tips_ = parallel_select(root_.size(), [&](u32 v) { return is_beyond_noise(v, gaps) && is_tip_of_wedge(v); });
    for (const u32 tip : wedge_tips_) reject_slit_from(tip);
    std::erase_if(wedge_tips_, [&](u32 tip) { return !is_useful_[tip]; });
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

  [[nodiscard]] bool is_beyond_noise(u32 vertex, const Gaps& gaps) const {
    return widest_gap_at_[vertex] > gaps.noise_at(boundary_.place(vertex));
  }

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
  std::vector<u32> wedge_tips_;  ///< At which seams end that are otherwise useful.
};

bool zip_what_is_useful(const BoundaryMesh& start, Candidates candidates, const std::vector<u32>& chain,
                        const Gaps& gaps, Surface& surface) {
  constexpr int trials_for_useless_edits = 12;  // After that, those may stay.
  constexpr int trials_for_crossings = 24;
  constexpr int most_trials = 48;
  prepare(candidates, start, surface.place_count());
  ZipRules rules{std::vector<bool>(start.boundary_size(), true), std::vector<bool>(start.boundary_size(), false)};
  std::optional<DoubleCover> cover;
  std::optional<CrossingGuard> guard;
  for (int trials = 1; trials <= most_trials; ++trials) {
    Trial trial(start, candidates, rules, gaps, chain);
    if (!trial.made_edits()) return false;
    // The first mostly has edits that are about to go anyway.
    if (trials > 1 || (trial.has_wedges() && trial.all_are_useful())) trial.reject_tangles(start, gaps);
    const bool has_twists = trial.reject_twists(surface.adjacency(), cover);
    if (trial.all_are_useful() || (trials >= trials_for_useless_edits && !has_twists)) {
      if (!guard) guard.emplace(surface, start, gaps);
      if (trials > trials_for_crossings || !trial.reject_crossings(*guard, rules.goes_other_way)) {
        trial.store(surface);
        return true;
      }
    }
    rules.takes_part = trial.useful_vertices();
  }
  return false;
}

/// The last resort, for what is left where a crack meets fine detail: a short chain of odd edges is closed by itself,
/// under looser rules, if it then closes altogether.
bool close_pinholes(Surface& surface, const Gaps& gaps) {
  Candidates candidates = find_pinhole_candidates(surface, surface.adjacency(), surface.adjacency().odd_edges(), gaps);
  if (candidates.all.empty()) return false;
  BoundaryMesh start(surface, surface.adjacency(), candidates.edges);
  start.allow_knife_edges();
  Array<u32> parents = counting(start.boundary_size());
  const UnionFind chains{parents.data()};
  for (u32 vertex = 0; vertex < parents.size(); ++vertex) {
    for (const BoundaryMesh::Spoke& spoke : start.spokes(vertex)) {
      if (spoke.was_odd) chains.join(vertex, spoke.end);
    }
  }
  std::vector<u32> chain(parents.size());
  for (u32 vertex = 0; vertex < chain.size(); ++vertex) chain[vertex] = chains.find(vertex);
  return zip_what_is_useful(start, std::move(candidates), chain, gaps, surface);
}

bool close_cracks(Surface& surface, const Gaps& gaps) {
  Candidates candidates = find_crack_candidates(surface.positions(), surface.objects, surface.adjacency(),
                                                surface.adjacency().odd_edges(), gaps);
  if (candidates.all.empty()) return false;
  const BoundaryMesh start(surface, surface.adjacency(), candidates.edges);
  if (is_soup(surface)) {
    // Noise brings a corner nearer to the sides of slivers than to the corners that it belongs with.
    Candidates merges = candidates;
    std::erase_if(merges.all, [](const Candidate& one) { return one.is_cut(); });
    if (zip_what_is_useful(start, std::move(merges), {}, gaps, surface)) return true;
  }
  return zip_what_is_useful(start, std::move(candidates), {}, gaps, surface);
}

}  // namespace

bool stitch(Surface& surface, const Gaps& gaps) {
  return cut_straight_junctions(surface, gaps) || close_cracks(surface, gaps) ||
         close_pinholes(surface, gaps_for_pinholes(gaps));
}

}  // namespace meshweld::repair
