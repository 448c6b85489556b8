#include "ops/repair/candidates.hpp"

#include <algorithm>

#include "mesh/face_geometry.hpp"
#include "ops/repair/edge_ends.hpp"
#include "ops/topology/chains.hpp"

namespace meshweld::repair {
namespace {

/// With more open vertices or edges than these within a gap, a vertex is in a pile of sheets, and not at a crack.
constexpr std::size_t most_vertices_in_gap = 64;
constexpr std::size_t most_edges_in_gap = 16;

std::vector<u32> finite_among(std::vector<u32> edges, const Adjacency& adjacency, const Positions& positions) {
  std::erase_if(edges, [&](u32 edge) {
    return !is_finite(length(positions[adjacency.to(edge)] - positions[adjacency.from(edge)]));
  });
  return edges;
}

class CrackSearch {
 public:
  CrackSearch(const Positions& positions, std::span<const u32> objects, const Adjacency& adjacency,
              std::span<const u32> edges, const Gaps& gaps)
      : objects_(objects),
        gaps_(gaps),
        edge_count_(edges.size()),
        ends_(adjacency, positions, edges),
        reach_(ends_.size(), 0),
        is_at_crack_(ends_.size(), 0) {
    for (u64 k = 0; k < edges.size(); ++k) {
      const auto [from, to] = ends_.ends_of(k);
      for (const u32 end : {from, to}) reach_[end] = std::max(reach_[end], widest_share_of_edge * distance(from, to));
    }
    parallel_for(reach_.size(), [&](u64 end) {
      narrow_reach(static_cast<u32>(end), gaps.widest_at(ends_.place(static_cast<u32>(end))));
    });
  }

  std::vector<Candidate> run() {
    std::vector<Candidate> found = collect_blocks<Candidate>(
        edge_count_, [&](u64 k, std::vector<Candidate>& more) { add_beside(k, more); }, searches_in_a_task);
    narrow_reach_among_edges(found);
    std::erase_if(found, [&](const Candidate& one) {
      if (one.is_cut()) return is_at_crack_[one.place] == 0 || one.gap > reach_[one.place];
      return is_at_crack_[one.place] + is_at_crack_[one.other] == 0 ||
             one.gap > std::min(reach_[one.place], reach_[one.other]);
    });
    for (Candidate& one : found) {
      for (u32* end : {&one.place, &one.other, &one.end}) *end = *end == no_index ? no_index : ends_.place(*end);
    }
    return found;
  }

 private:
  [[nodiscard]] double distance(u32 a, u32 b) const { return length(ends_.point(a) - ends_.point(b)); }

  void narrow_reach(u32 end, double widest) {
    constexpr int most_steps = 8;
    constexpr double step = 4;
    double& reach = reach_[end];
    reach = std::min(reach, widest);
    for (int steps = 1; reach != 0 && ends_.has_more_within(end, reach, most_vertices_in_gap); ++steps)
      reach = steps < most_steps ? reach / step : 0;
  }

  void narrow_reach_among_edges(const std::vector<Candidate>& found) {
    std::vector<u32> cuts_at(ends_.size(), 0);
    for (const Candidate& one : found) cuts_at[one.place] += one.is_cut() ? 1 : 0;
    std::vector<std::pair<u32, double>> crowded;
    for (const Candidate& one : found) {
      if (one.is_cut() && cuts_at[one.place] > most_edges_in_gap) crowded.emplace_back(one.place, one.gap);
    }
    std::sort(crowded.begin(), crowded.end());
    for (std::size_t first = 0; first < crowded.size(); first += cuts_at[crowded[first].first])
      reach_[crowded[first].first] = crowded[first + most_edges_in_gap].second / 2;
  }

  /// Whether an edge from a place that lies beside another edge stays beside it, and for longer than they are apart.
  [[nodiscard]] bool runs_beside(u32 start, u32 far_end, std::array<u32, 2> edge, double gap, double reach) const {
    const Point3& from = ends_.point(edge[0]);
    const Point3& to = ends_.point(edge[1]);
    const double share_at_start = std::clamp(Projection(ends_.point(start), from, to).share, 0.0, 1.0);
    const Projection at_far_end(ends_.point(far_end), from, to);
    const double overlap = std::abs(std::clamp(at_far_end.share, 0.0, 1.0) - share_at_start) * length(to - from);
    if (overlap <= gap) return false;
    const double widest = std::max(reach, reach_[far_end]);
    if (at_far_end.is_between()) return at_far_end.distance <= widest;
    return distance_to_segment(at_far_end.share <= 0 ? from : to, ends_.point(start), ends_.point(far_end)) <= widest;
  }

  /// For now they name the numbers of ends, and not places.
  void add_beside(u64 k, std::vector<Candidate>& found) {
    const std::array<u32, 2> edge = ends_.ends_of(k);
    const double reach = std::max(reach_[edge[0]], reach_[edge[1]]);
    ends_.for_each_near(k, reach, [&](u32 end) {
      if (!gaps_.are_of_one_part(ends_.place(end), ends_.place(edge[0]))) return;
      const double gap = distance_to_segment(ends_.point(end), ends_.point(edge[0]), ends_.point(edge[1]));
      if (gap > std::min(reach, reach_[end]) || !may_join(objects_, ends_.place(end), ends_.place(edge[0]))) return;
      const auto is_beside = [&](u32 /*other_edge*/, u32 far_end) {
        return runs_beside(end, far_end, edge, gap, reach);
      };
      if (atomic_load(is_at_crack_[end]) == 0 && ends_.any_edge_at(end, is_beside)) atomic_store(is_at_crack_[end], 1);

      const Projection beside(ends_.point(end), ends_.point(edge[0]), ends_.point(edge[1]));
      if (beside.is_between() && gap <= widest_share_of_edge * distance(edge[0], edge[1]))
        found.push_back({gap, end, edge[0], edge[1], beside.share});
      for (const u32 own : edge) {
        if (ends_.leads_at(k, own) && end < own) found.push_back({distance(end, own), end, own});
      }
    });
    if (distance(edge[0], edge[1]) <= reach) found.push_back({distance(edge[0], edge[1]), edge[0], edge[1]});
  }

  std::span<const u32> objects_;
  Gaps gaps_;
  u64 edge_count_;
  EdgeEnds ends_;
  std::vector<double> reach_;  ///< How wide a gap at each end can be and still be a crack.
  std::vector<u32> is_at_crack_;
};

/// The edges of the chains that have a place of some candidate.
std::vector<u32> chains_at(const std::vector<Candidate>& candidates, const Adjacency& adjacency,
                           const std::vector<u32>& edges) {
  if (candidates.empty()) return {};
  std::vector<bool> is_named(adjacency.vertex_count(), false);
  for (const Candidate& candidate : candidates) {
    is_named[candidate.place] = true;
    is_named[candidate.other] = true;
  }
  const Chains chains(adjacency, edges);
  std::vector<bool> is_touched(chains.count, false);
  for (std::size_t k = 0; k < edges.size(); ++k) {
    if (is_named[adjacency.from(edges[k])] || is_named[adjacency.to(edges[k])])
      is_touched[chains.chain_of_edge[k]] = true;
  }
  std::vector<u32> touched;
  for (std::size_t k = 0; k < edges.size(); ++k) {
    if (is_touched[chains.chain_of_edge[k]]) touched.push_back(edges[k]);
  }
  return touched;
}

void add_pinhole_candidates(std::span<const u32> chain, const Surface& surface, const Adjacency& adjacency,
                            double widest, std::vector<Candidate>& found) {
  const Positions positions = surface.positions();
  const auto start_of = [&](u32 edge) { return positions[adjacency.from(edge)]; };
  const auto end_of = [&](u32 edge) { return positions[adjacency.to(edge)]; };
  const auto has_another_beside = [&](u32 edge) {
    return std::ranges::any_of(chain, [&](u32 other) {
      return other != edge &&
             distance_to_segment(start_of(edge) / 2 + end_of(edge) / 2, start_of(other), end_of(other)) <= widest;
    });
  };
  if (!std::ranges::all_of(chain, has_another_beside)) return;

  std::vector<u32> places;
  for (const u32 edge : chain) places.insert(places.end(), {adjacency.from(edge), adjacency.to(edge)});
  std::sort(places.begin(), places.end());
  places.erase(std::unique(places.begin(), places.end()), places.end());
  for (const u32 place : places) {
    for (const u32 other : places) {
      const double gap = length(positions[other] - positions[place]);
      if (place < other && gap <= widest && surface.may_join(place, other)) found.push_back({gap, place, other});
    }
    for (const u32 edge : chain) {
      const Projection beside(positions[place], start_of(edge), end_of(edge));
      const bool is_own = place == adjacency.from(edge) || place == adjacency.to(edge);
      if (!is_own && beside.is_between() &&
          beside.distance <= std::min(widest, length(end_of(edge) - start_of(edge))) &&
          surface.may_join(place, adjacency.from(edge)))
        found.push_back({beside.distance, place, adjacency.from(edge), adjacency.to(edge), beside.share});
    }
  }
}

}  // namespace

Candidates find_crack_candidates(const Positions& positions, std::span<const u32> objects, const Adjacency& adjacency,
                                 const std::vector<u32>& odd_edges, const Gaps& gaps) {
  const std::vector<u32> edges = finite_among(odd_edges, adjacency, positions);
  std::vector<Candidate> all = CrackSearch(positions, objects, adjacency, edges, gaps).run();
  std::vector<u32> touched = chains_at(all, adjacency, edges);
  return {std::move(all), std::move(touched), widest_share_of_edge};
}

Candidates find_pinhole_candidates(const Surface& surface, const Adjacency& adjacency,
                                   const std::vector<u32>& odd_edges, const Gaps& gaps) {
  constexpr std::size_t most_edges = 32;
  const std::vector<u32> edges = finite_among(odd_edges, adjacency, surface.positions());
  const Chains chains(adjacency, edges);
  std::vector<std::vector<u32>> edges_of_chain(chains.count);
  for (std::size_t k = 0; k < edges.size(); ++k) edges_of_chain[chains.chain_of_edge[k]].push_back(edges[k]);
  std::vector<Candidate> all = collect_blocks<Candidate>(chains.count, [&](u64 number, std::vector<Candidate>& found) {
    const std::vector<u32>& chain = edges_of_chain[number];
    if (chain.size() <= most_edges)
      add_pinhole_candidates(chain, surface, adjacency, gaps.widest_at(adjacency.from(chain[0])), found);
  });
  std::vector<u32> touched = chains_at(all, adjacency, edges);
  return {std::move(all), std::move(touched), 1};
}

}  // namespace meshweld::repair
