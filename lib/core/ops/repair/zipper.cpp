#include "ops/repair/zipper.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "mesh/face_geometry.hpp"

namespace meshweld::repair {
namespace {

/// With more open vertices or edges than these within its gap, a vertex is in a pile of sheets, and not at a crack.
constexpr std::size_t most_vertices_in_gap = 128;
constexpr u32 most_edges_in_gap = 16;

class Zipper {
 public:
  Zipper(BoundaryMesh& boundary, const Surface& surface, const ZipRules& rules, const Gaps& gaps)
      : boundary_(boundary),
        surface_(surface),
        takes_part_(rules.takes_part),
        chain_(rules.chain),
        goes_other_way_(rules.goes_other_way),
        share_of_edge_(rules.chain.empty() ? widest_share_of_edge : 1),
        gaps_(gaps),
        reach_(boundary.boundary_size(), 0),
        moved_(boundary.boundary_size(), 0),
        root_(counting(boundary.boundary_size())),
        open_(root_.begin(), root_.end()) {}

  /// The gaps are powers of two, so that a wider limit only adds to what a narrower one does.
  std::vector<Stitch> run() {
    constexpr int most_doublings = 40;
    double narrowest = AlignedBox::far;
    double widest = 0;
    for (const u32 vertex : open_) {
      narrowest = std::min(narrowest, gaps_.noise_at(boundary_.place(vertex)));
      widest = std::max(widest, widest_at(vertex));
    }
    if (!std::isnormal(widest)) return {};
    const int last = std::ilogb(widest) + 1;
    for (int exponent = std::max(std::ilogb(narrowest), last - most_doublings); exponent <= last; ++exponent) {
      const double gap = std::ldexp(1.0, exponent);
      close_within(gap);
      // A wider gap would only repeat the last round.
      if (std::ranges::all_of(open_, [&](u32 vertex) { return reach_[vertex] <= gap; })) break;
    }
    return std::move(stitches_);
  }

 private:
  struct Pair {
    double gap;
    u32 a, b;
  };
  struct Crossing {
    double gap;
    u32 vertex;
    u32 edge;
    double share;  ///< How far along the edge it is.
  };

  [[nodiscard]] const Point3& point(u32 vertex) const { return boundary_.point(vertex); }
  [[nodiscard]] double distance(u32 a, u32 b) const { return length(point(a) - point(b)); }
  [[nodiscard]] auto rank(u32 vertex) const {
    return std::tuple(point(vertex).x, point(vertex).y, point(vertex).z, boundary_.place(vertex));
  }
  [[nodiscard]] bool may_join(u32 a, u32 b) const {
    return (chain_.empty() || chain_[a] == chain_[b]) && surface_.may_join(boundary_.place(a), boundary_.place(b));
  }

  [[nodiscard]] double widest_at(u32 vertex) const { return gaps_.widest_at(boundary_.place(vertex)); }

  void close_within(double gap) {
    constexpr int most_passes = 64;  // Each uncovers only the edits that the one before stood in the way of.
    leave_out_piles(gap);
    for (int pass = 0; pass < most_passes; ++pass) {
      poll_progress();
      const std::size_t made = stitches_.size();
      merge_vertices(gap);
      cut_edges(gap);
      if (stitches_.size() == made) return;
    }
  }

  /// How wide a gap at a vertex can be and still be a crack. 0 once it is closed.
  [[nodiscard]] double reach_of(u32 vertex) const {
    double longest = 0;
    for (const BoundaryMesh::Spoke& spoke : boundary_.spokes(vertex)) {
      if (spoke.is_odd()) longest = std::max(longest, distance(vertex, spoke.end));
    }
    return std::min(share_of_edge_ * longest, widest_at(vertex));
  }

  /// Brings what is known of the open vertices up to date, if there have been edits.
  void survey() {
    if (tree_ && surveyed_at_ == stitches_.size()) return;
    surveyed_at_ = stitches_.size();
    parallel_for(open_.size(), [&](u64 k) { reach_[open_[k]] = reach_of(open_[k]); });
    std::erase_if(open_, [&](u32 vertex) { return reach_[vertex] == 0; });
    std::vector<PointTree::Item> items;
    for (const u32 vertex : open_) {
      if (takes_part_[vertex]) items.push_back({point(vertex), vertex});
    }
    tree_.emplace(std::move(items));
  }

  [[nodiscard]] bool is_in_pile(u32 vertex, double gap) const {
    const double radius = std::min(gap, reach_[vertex]);
    std::size_t count = 0;
    const auto may_hold_more = [&](const AlignedBox& box) {
      return count <= most_vertices_in_gap && box.squared_distance_to(point(vertex)) <= radius * radius;
    };
    tree_->search(point(vertex), may_hold_more, [&](const PointTree::Item& item) {
      const double apart = distance(vertex, item.number);
      if (item.number != vertex && apart <= std::min(radius, reach_[item.number])) ++count;
    });
    return count > most_vertices_in_gap;
  }

  void leave_out_piles(double gap) {
    survey();
    const std::vector<u32> piled =
        parallel_select(open_.size(), [&](u32 k) { return takes_part_[open_[k]] && is_in_pile(open_[k], gap); });
    for (const u32 k : piled) takes_part_[open_[k]] = false;
    if (!piled.empty()) tree_.reset();
  }

  [[nodiscard]] bool is_nearer(const Pair& one, const Pair& other) const {
    if (one.gap != other.gap) return one.gap < other.gap;
    return std::pair(rank(one.a), rank(one.b)) < std::pair(rank(other.a), rank(other.b));
  }

  /// Only the nearest few, so that a crowd of vertices does not give every pair of them.
  void add_nearest_pairs(u32 vertex, double gap, std::vector<Pair>& pairs) const {
    constexpr std::size_t most_pairs = 6;
    if (!takes_part_[vertex] || !is_finite(point(vertex))) return;
    std::vector<Pair> nearest;
    double radius = std::min(gap, reach_[vertex]);
    const auto is_in_reach = [&](const AlignedBox& box) {
      return std::sqrt(box.squared_distance_to(point(vertex))) <= radius;
    };
    tree_->search(point(vertex), is_in_reach, [&](const PointTree::Item& item) {
      const u32 other = item.number;
      const double apart = distance(vertex, other);
      if (other == vertex || apart > radius || apart > reach_[other] || !may_join(vertex, other)) return;
      const Pair pair = rank(vertex) < rank(other) ? Pair{apart, vertex, other} : Pair{apart, other, vertex};
      const auto comes_before = [&](const Pair& a, const Pair& b) { return is_nearer(a, b); };
      nearest.insert(std::upper_bound(nearest.begin(), nearest.end(), pair, comes_before), pair);
      if (nearest.size() > most_pairs) nearest.pop_back();
      if (nearest.size() == most_pairs) radius = nearest.back().gap;
    });
    pairs.insert(pairs.end(), nearest.begin(), nearest.end());
  }

  void merge_vertices(double gap) {
    survey();
    std::vector<Pair> pairs = collect_blocks<Pair>(
        open_.size(), [&](u64 k, std::vector<Pair>& found) { add_nearest_pairs(open_[k], gap, found); });
    std::sort(pairs.begin(), pairs.end(), [&](const Pair& a, const Pair& b) { return is_nearer(a, b); });
    const auto is_same = [](const Pair& one, const Pair& other) { return one.a == other.a && one.b == other.b; };
    pairs.erase(std::unique(pairs.begin(), pairs.end(), is_same), pairs.end());

    for (const Pair& pair : pairs) {
      poll_progress();
      u32 stays = root_of(pair.a);
      u32 moves = root_of(pair.b);
      if (stays == moves || distance(stays, moves) > std::min({gap, reach_of(stays), reach_of(moves)})) continue;
      if (boundary_.face_count_at(moves) > boundary_.face_count_at(stays)) std::swap(stays, moves);
      if (goes_other_way_[stays] || goes_other_way_[moves]) std::swap(stays, moves);
      if (!try_merge(moves, stays)) try_merge(stays, moves);
    }
  }

  [[nodiscard]] u32 root_of(u32 vertex) const {
    while (root_[vertex] != vertex) vertex = root_[vertex];
    return vertex;
  }

  bool try_merge(u32 vertex, u32 into) {
    const double gap = distance(vertex, into);
    if (moved_[vertex] + gap > widest_at(vertex) || !boundary_.merge(vertex, into)) return false;
    note_merge(vertex, into, gap);
    return true;
  }

  void note_merge(u32 vertex, u32 into, double gap) {
    root_[vertex] = into;
    moved_[into] = std::max(moved_[into], moved_[vertex] + gap);
    stitches_.push_back({vertex, into, gap});
  }

  /// Cutting both edges of a sharp corner at one vertex takes the corner's tip away, just as a merge would.
  void merge_if_cut_away(u32 tip, u32 into) {
    const bool is_cut_away = boundary_.face_count_at(tip) == 0 && boundary_.face_count_at(into) != 0;
    const double gap = distance(tip, into);
    const double limit =
        is_finite(gaps_.widest) ? gaps_.widest : widest_at(tip);  // A later stage cannot come back to it.
    if (is_cut_away && moved_[tip] + gap <= limit) note_merge(tip, into, gap);
  }

  /// Each from its end of lower rank.
  [[nodiscard]] std::vector<std::pair<u32, u32>> odd_edges() const {
    return collect_blocks<std::pair<u32, u32>>(open_.size(), [&](u64 k, std::vector<std::pair<u32, u32>>& found) {
      if (!is_finite(point(open_[k]))) return;
      for (const BoundaryMesh::Spoke& spoke : boundary_.spokes(open_[k])) {
        const bool is_edge = spoke.is_odd() && spoke.end < boundary_.boundary_size() && is_finite(point(spoke.end));
        if (is_edge && rank(open_[k]) < rank(spoke.end)) found.emplace_back(open_[k], spoke.end);
      }
    });
  }

  void add_crossings(u32 edge, u32 a, u32 b, double gap, std::vector<Crossing>& crossings) const {
    const double radius = std::min({gap, share_of_edge_ * distance(a, b), widest_at(a)});
    const auto is_in_reach = [&](const AlignedBox& box) { return box.is_near_segment(point(a), point(b), radius); };
    tree_->search(point(a), is_in_reach, [&](const PointTree::Item& item) {
      const u32 vertex = item.number;
      const Projection beside(item.point, point(a), point(b));
      if (!beside.is_between() || vertex == a || vertex == b || !may_join(vertex, a)) return;
      if (beside.distance <= std::min(radius, reach_[vertex]))
        crossings.push_back({beside.distance, vertex, edge, beside.share});
    });
  }

  void leave_out_piles(std::vector<Crossing>& crossings) {
    if (crossings.size() <= most_edges_in_gap) return;
    std::vector<u32> edges_beside(boundary_.boundary_size(), 0);
    for (const Crossing& crossing : crossings) {
      if (++edges_beside[crossing.vertex] > most_edges_in_gap) takes_part_[crossing.vertex] = false;
    }
    if (std::erase_if(crossings, [&](const Crossing& crossing) { return !takes_part_[crossing.vertex]; }) != 0)
      tree_.reset();
  }

  void cut_edges(double gap) {
    survey();
    const std::vector<std::pair<u32, u32>> edges = odd_edges();
    std::vector<Crossing> crossings = collect_blocks<Crossing>(edges.size(), [&](u64 k, std::vector<Crossing>& found) {
      add_crossings(static_cast<u32>(k), edges[k].first, edges[k].second, gap, found);
    });
    leave_out_piles(crossings);
    const auto ranks = [&](const Crossing& crossing) {
      return std::tuple(rank(crossing.vertex), rank(edges[crossing.edge].first), rank(edges[crossing.edge].second));
    };
    std::sort(crossings.begin(), crossings.end(), [&](const Crossing& a, const Crossing& b) {
      return a.gap != b.gap ? a.gap < b.gap : ranks(a) < ranks(b);
    });

    // The vertices that each edge has been cut at so far, in their order along it.
    std::map<std::pair<u32, double>, u32> cuts;
    for (const Crossing& crossing : crossings) {
      poll_progress();
      const std::pair key{crossing.edge, crossing.share};
      const auto later = cuts.lower_bound(key);
      const bool has_later = later != cuts.end() && later->first.first == crossing.edge;
      const bool has_earlier = later != cuts.begin() && std::prev(later)->first.first == crossing.edge;
      const u32 from = has_earlier ? std::prev(later)->second : edges[crossing.edge].first;
      const u32 to = has_later ? later->second : edges[crossing.edge].second;
      if (has_later && later->first == key) continue;
      if (reach_of(crossing.vertex) == 0 || !boundary_.is_odd(from, to)) continue;
      if (try_cut(from, to, crossing)) cuts.emplace_hint(later, key, crossing.vertex);
    }
  }

  bool try_cut(u32 from, u32 to, const Crossing& crossing) {
    const u32 vertex = crossing.vertex;
    if (cut_already_.contains({vertex, from, to})) return false;
    const bool is_pulled = goes_other_way_[vertex] && try_pull_and_cut(from, to, vertex);
    if (!is_pulled && !boundary_.cut(from, to, vertex) && !try_pull_and_cut(from, to, vertex)) return false;
    cut_already_.emplace(vertex, from, to);
    stitches_.push_back({vertex, no_index, crossing.gap});
    for (const u32 end : {from, to}) merge_if_cut_away(end, vertex);
    return true;
  }

  /// Bending an edge turns its face over if that is thinner than the gap. Then the other side has to give way.
  bool try_pull_and_cut(u32 from, u32 to, u32 vertex) {
    const Projection beside(point(vertex), point(from), point(to));
    if (!beside.is_between() || moved_[vertex] + beside.distance > widest_at(vertex)) return false;
    if (!boundary_.pull_and_cut(from, to, vertex)) return false;
    moved_[vertex] += beside.distance;
    return true;
  }

  BoundaryMesh& boundary_;
  const Surface& surface_;
  std::vector<bool> takes_part_;
  const std::vector<u32>& chain_;
  const std::vector<bool>& goes_other_way_;
  double share_of_edge_;
  Gaps gaps_;
  std::vector<double> reach_;
  std::vector<double> moved_;  ///< The furthest that a vertex has come to merge into this one.
  Array<u32> root_;            ///< What each vertex has merged into.
  std::vector<u32> open_;      ///< The vertices that were on odd edges at the last survey.
  std::optional<PointTree> tree_;
  std::size_t surveyed_at_ = 0;
  std::set<std::tuple<u32, u32, u32>> cut_already_;
  std::vector<Stitch> stitches_;
};

}  // namespace

std::vector<Stitch> zip(BoundaryMesh& boundary, const Surface& surface, const ZipRules& rules, const Gaps& gaps) {
  return Zipper(boundary, surface, rules, gaps).run();
}

}  // namespace meshweld::repair
