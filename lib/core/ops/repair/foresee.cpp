#include "ops/repair/foresee.hpp"

#include "base/union_find.hpp"
#include "mesh/bulk.hpp"
#include "ops/repair/candidates.hpp"

namespace meshweld::repair {

ForeseenStitches foresee_stitches(const Adjacency& adjacency, const Components& parts, const View& positions,
                                  const Tolerance& max_gap, double widening) {
  const std::vector<u32> edges = adjacency.odd_edges();
  const bool is_automatic = max_gap.kind() == Tolerance::Kind::automatic;
  const double widest = is_automatic ? AlignedBox::far : widening * max_gap.distance_for(positions);
  const CrackedParts cracked(adjacency, parts, positions, edges, widest);
  const Gaps gaps{cracked.part_of_place, cracked.sizes, is_automatic ? widening * usual_gap_share : 1, widest};
  const std::vector<Candidate> candidates = find_crack_candidates(Positions(positions), {}, adjacency, edges, gaps).all;

  // As in the zipper, a merge goes before a cut that is about as narrow.
  const auto rank_of = [&](u32 k) {
    const Candidate& one = candidates[k];
    return one.is_cut() ? 2 * std::max(one.gap, gaps.noise_at(one.place)) : one.gap;
  };
  Array<u32> nearest = filled(positions.count, no_index);
  for (u32 k = 0; k < candidates.size(); ++k) {
    for (const u32 vertex : {candidates[k].place, candidates[k].is_cut() ? candidates[k].place : candidates[k].other}) {
      if (nearest[vertex] == no_index || rank_of(k) < rank_of(nearest[vertex])) nearest[vertex] = k;
    }
  }

  ForeseenStitches foreseen;
  std::vector<std::pair<u32, u32>> cut_edges;
  Array<u32> parents = counting(positions.count);
  for (const u32 vertex : parallel_select(positions.count, [&](u32 v) { return nearest[v] != no_index; })) {
    const Candidate& one = candidates[nearest[vertex]];
    if (one.is_cut()) {
      foreseen.cut_at.push_back(vertex);
      cut_edges.emplace_back(one.other, one.end);
    } else {
      UnionFind{parents.data()}.join(one.place, one.other);
    }
  }
  foreseen.merged = parallel_select(positions.count, [&](u32 vertex) { return parents[vertex] != vertex; });
  foreseen.left_open = adjacency.open_edges();
  std::sort(cut_edges.begin(), cut_edges.end());
  std::erase_if(foreseen.left_open, [&](u32 edge) {
    const std::pair ends{adjacency.from(edge), adjacency.to(edge)};
    return nearest[ends.first] != no_index || nearest[ends.second] != no_index ||
           std::ranges::binary_search(cut_edges, ends);
  });
  return foreseen;
}

}  // namespace meshweld::repair
