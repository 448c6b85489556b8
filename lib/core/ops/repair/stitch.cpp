// Whether an edit helps to close a crack shows only when its neighbours have been made. So the zipper runs on a copy,
// and runs again without the vertices whose edits closed nothing, until all that it does is of use.
#include "ops/repair/stitch.hpp"

#include <algorithm>

#include "base/union_find.hpp"
#include "mesh/face_geometry.hpp"
#include "ops/repair/straight_junctions.hpp"
#include "ops/topology/chains.hpp"

namespace meshweld::repair {
namespace {

class Trial {
 public:
  Trial(Patchwork start, const Surface& surface, const Licence& licence, const Gaps& gaps)
      : patchwork_(std::move(start)),
        stitches_(zip(patchwork_, surface, licence, gaps)),
        root_(counting(patchwork_.rim_size())),
        widest_gap_at_(patchwork_.rim_size(), not_stitched) {
    for (auto stitch = stitches_.rbegin(); stitch != stitches_.rend(); ++stitch) {
      if (stitch->into != no_index) root_[stitch->vertex] = root_[stitch->into];
      double& widest = widest_gap_at_[root_[stitch->vertex]];
      widest = std::max(widest, stitch->gap);
    }
    is_useful_.assign(root_.size(), false);
    if (licence.chain.empty()) {
      find_seams(gaps);
    } else {
      find_closed_chains(licence.chain);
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
  void disown_tangles(const Patchwork& start) {
    Array<u32> parents = counting(root_.size());
    const UnionFind rims{parents.data()};
    std::vector<i64> gained_at(root_.size(), 0);
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) {
      rims.join(vertex, root_[vertex]);
      gained_at[vertex] -= std::ranges::count_if(start.spokes(vertex), &Spoke::is_odd);
      for (const Spoke& spoke : patchwork_.spokes(vertex)) {
        if (spoke.is_odd()) ++gained_at[vertex];
        if ((spoke.is_odd() || spoke.was_odd) && spoke.end < root_.size()) rims.join(vertex, spoke.end);
      }
    }
    std::vector<i64> gained_in_rim(root_.size(), 0);
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) gained_in_rim[rims.find(vertex)] += gained_at[vertex];
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) {
      if (gained_in_rim[rims.find(vertex)] > 0) is_useful_[vertex] = false;
    }
  }

  /// No seam may give a shell only one side, as a Moebius strip has. Of those that contradict each other, the ones
  /// that are wound alike stay, and then the longer. One that is hardly longer than its gap is no reason to flip a
  /// face.
  /// Returns whether it has found such a seam.
  bool disown_twists(const Adjacency& adjacency) {
    struct Seam {
      Joint joint;
      double length;
      u32 from;
      u32 to;
    };
    std::vector<Seam> seams = collect_blocks<Seam>(root_.size(), [&](u64 k, std::vector<Seam>& found) {
      const auto from = static_cast<u32>(k);
      for (const Spoke& spoke : patchwork_.spokes(from)) {
        const u32 to = spoke.end;
        // Where a sliver has collapsed, even two edges that were never odd can meet.
        if (spoke.uses == 2 && from < to && to < root_.size() && (is_stitched(from) || is_stitched(to)))
          found.push_back(
              {patchwork_.joint_on(from, to), length(patchwork_.point(to) - patchwork_.point(from)), from, to});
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
    patchwork_.store(surface);
    for (const Stitch& stitch : stitches_) {
      const u32 place = patchwork_.place(stitch.vertex);
      if (stitch.into != no_index) {
        surface.merge(place, patchwork_.place(stitch.into));
      } else {
        surface.note_cut(place, stitch.gap);
      }
    }
  }

 private:
  using Spoke = Patchwork::Spoke;
  static constexpr double not_stitched = -1;

  void find_seams(const Gaps& gaps) {
    for (const u32 vertex : parallel_select(root_.size(), [&](u32 v) { return is_stitched(v) && closes_something(v); }))
      is_useful_[vertex] = true;
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) {
      if (widest_gap_at_[vertex] > gaps.noise && is_tip_of_wedge(vertex)) disown_slit_from(vertex);
    }
  }

  /// A chain counts if no odd edge is left of it, and some face is: a loose scrap must not shrink to nothing.
  void find_closed_chains(const std::vector<u32>& chain) {
    std::vector<bool> is_open(root_.size(), false);
    std::vector<bool> has_faces(root_.size(), false);
    for (u32 vertex = 0; vertex < root_.size(); ++vertex) {
      if (!ends_of(vertex, &Spoke::is_odd).empty()) is_open[chain[vertex]] = true;
      if (patchwork_.face_count_at(vertex) != 0) has_faces[chain[vertex]] = true;
    }
    for (u32 vertex = 0; vertex < root_.size(); ++vertex)
      is_useful_[vertex] = has_faces[chain[vertex]] && !is_open[chain[vertex]];
  }

  [[nodiscard]] bool is_stitched(u32 vertex) const { return vertex < root_.size() && widest_gap_at_[vertex] >= 0; }

  [[nodiscard]] std::vector<u32> ends_of(u32 vertex, bool (Spoke::*is_wanted)() const) const {
    std::vector<u32> ends;
    for (const Spoke& spoke : patchwork_.spokes(vertex)) {
      if ((spoke.*is_wanted)()) ends.push_back(spoke.end);
    }
    return ends;
  }

  [[nodiscard]] bool closes_something(u32 vertex) const {
    return !ends_of(vertex, &Spoke::is_seam).empty() || ends_of(vertex, &Spoke::is_odd).empty();
  }

  /// Whether the two rims go on from here side by side, as in the sharp corner of a hole.
  [[nodiscard]] bool is_tip_of_wedge(u32 vertex) const {
    constexpr double cosine_of_wedge = 0.9;
    const std::vector<u32> ends = ends_of(vertex, &Spoke::is_odd);
    if (ends.size() != 2) return false;
    const auto direction_to = [&](u32 end) { return unit_or_zero(patchwork_.point(end) - patchwork_.point(vertex)); };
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
  void disown_slit_from(u32 tip) {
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

  Patchwork patchwork_;
  std::vector<Stitch> stitches_;
  Array<u32> root_;                    ///< The vertex that each one ends up in.
  std::vector<double> widest_gap_at_;  ///< Of the stitches that end up there.
  std::vector<bool> is_useful_;
};

bool zip_what_is_useful(const Patchwork& start, Licence licence, const Gaps& gaps, const Adjacency& adjacency,
                        Surface& surface) {
  constexpr int most_trials = 12;  // After that, edits that are merely useless may stay.
  for (int trials = 1;; ++trials) {
    Trial trial(start, surface, licence, gaps);
    if (!trial.made_edits()) return false;
    if (trials > 1) trial.disown_tangles(start);  // The first has many edits that are about to go anyway.
    const bool has_twists = trial.disown_twists(adjacency);
    if (trial.all_are_useful() || (trials >= most_trials && !has_twists)) {
      trial.store(surface);
      return true;
    }
    licence.takes_part = trial.useful_vertices();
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

  Patchwork start(surface, adjacency, edges);
  start.allow_knife_edges();
  Licence licence{std::vector<bool>(start.rim_size(), true), std::vector<u32>(start.rim_size())};
  std::vector<u32> first_vertex(chains.count, no_index);
  for (u32 vertex = 0; vertex < start.rim_size(); ++vertex) {
    u32& first = first_vertex[chain_of_place[start.place(vertex)]];
    first = std::min(first, vertex);
    licence.chain[vertex] = first;
  }
  return zip_what_is_useful(start, std::move(licence), {gaps.noise, gaps.widest_pinhole}, adjacency, surface);
}

bool close_cracks(Surface& surface, const Adjacency& adjacency, const std::vector<u32>& odd_edges, const Gaps& gaps) {
  const Patchwork start(surface, adjacency, odd_edges);
  return zip_what_is_useful(start, {std::vector<bool>(start.rim_size(), true)}, gaps, adjacency, surface);
}

}  // namespace

bool stitch(Surface& surface, const Adjacency& adjacency, const Gaps& gaps) {
  const std::vector<u32> odd_edges =
      adjacency.edges_where([&](u32 half) { return !adjacency.is_paired(half) && adjacency.uses(half) % 2 == 1; });
  if (odd_edges.empty()) return false;
  return cut_straight_junctions(surface, adjacency, odd_edges, gaps.noise) ||
         close_cracks(surface, adjacency, odd_edges, gaps) || close_pinholes(surface, adjacency, odd_edges, gaps);
}

}  // namespace meshweld::repair
