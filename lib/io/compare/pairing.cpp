// Finds each element a partner, by the cheapest way that works: the element with the same number, one with the same
// hash, and where matching is loose, the nearest free one or one that another can give up.
#include "compare/pairing.hpp"

#include <deque>

#include "base/message.hpp"
#include "compare/element_hashes.hpp"
#include "compare/nearby.hpp"

namespace meshweld::comparing {
namespace {

/// How many elements near one place are tried.
constexpr u64 most_neighbours = 4096;

class Matcher {
 public:
  Matcher(const Shapes& shapes, const Execution& execution)
      : shapes_(shapes), execution_(execution), is_set_(shapes.element == Mismatch::Element::point) {
    if (size(0) + size(1) > max_vertices)
      fail(ErrorCode::too_large, "together the meshes have more faces than the limit of {}", max_vertices);
    for (int s = 0; s < 2; ++s) partners_[s].assign(size(s), no_index);
  }

  Unmatched run() {
    try_pairs(std::min(size(0), size(1)), Accept::plain, [](u64 k) { return std::pair{k, k}; });
    if (shapes_.tolerance != 0 && !is_set_) try_hashes(Hashing::own_cell, Accept::plain);
    try_hashes(Hashing::corners, Accept::any);
    if (shapes_.loose() && is_set_) {
      for (int s = 0; s < 2; ++s) match_points(s);
    } else if (shapes_.loose()) {
      pair_nearest();
      if (shapes_.tolerance != 0) try_hashes(Hashing::tolerance_cell, Accept::any);
      pair_by_augmenting();
    }
    return {unmatched(), largest_, gave_up_};
  }

 private:
  /// A match far below the element's size is plainly the right one. Others wait until nearer ones have had their turn.
  enum class Accept { plain, any };

  [[nodiscard]] u64 size(int side) const { return shapes_.elements[side].size(); }
  static bool both_have(const ElementLists& lists) { return !lists[0].empty() && !lists[1].empty(); }

  [[nodiscard]] ElementLists unmatched() const {
    ElementLists lists;
    for (int s = 0; s < 2; ++s) {
      for (u32 e = 0; e < partners_[s].size(); ++e) {
        if (partners_[s][e] == no_index) lists[s].push_back(e);
      }
    }
    return lists;
  }

  void link(u64 a, u64 b) {
    atomic_store(partners_[0][a], static_cast<u32>(b));
    atomic_store(partners_[1][b], static_cast<u32>(a));
  }

  /// Runs `body(k)`, which returns the squared deviation of the match that it made, if any.
  template <class Body>
  void for_each(u64 count, const Body& body) {
    const Stage stage(0.3);
    const auto in_block = [&](u64 begin, u64 end) {
      report_progress(begin, count);
      double largest = 0;
      for (u64 k = begin; k < end; ++k) largest = std::max(largest, body(k));
      return largest;
    };
    for (const double found : map_blocks(count, in_block)) largest_ = std::max(largest_, found);
  }

  template <class Pair>
  void try_pairs(u64 count, Accept accept, const Pair& pair) {
    for_each(count, [&](u64 k) {
      if (k + 16 < count) shapes_.fetch_ahead(pair(k + 16).second, pair(k + 8).second);
      const auto [a, b] = pair(k);
      const std::optional<double> gap = b != no_index ? shapes_.match(a, b) : std::nullopt;
      if (!gap || (accept == Accept::plain && *gap != 0 && !shapes_.dwarfs(a, std::sqrt(*gap)))) return 0.0;
      link(a, b);
      return *gap;
    });
  }

  void try_hashes(Hashing how, Accept accept) {
    ElementLists left = unmatched();
    if (is_set_ && left[0].size() + left[1].size() != 0) left = {counting(size(0)), counting(size(1))};
    if (!both_have(left)) return;
    const Array<u32> found = pair_by_hash(shapes_, left, how, is_set_, execution_);
    try_pairs(found.size(), accept, [&, first = left[0].size()](u64 k) {
      if (found[k] == no_index) return std::pair{no_index, no_index};
      return k < first ? std::pair{left[0][k], left[1][found[k]]} : std::pair{left[0][found[k]], left[1][k - first]};
    });
  }

  /// The closest match for an element among the `candidates` that make the tree and are `free`, and its squared
  /// deviation.
  template <class Free>
  std::pair<u32, double> closest(int side, u32 e, const Nearby& tree, const Array<u32>& candidates, u64 most,
                                 const Free& free) const {
    std::pair<u32, double> best{no_index, HUGE_VAL};
    const Vec3<double> centre = shapes_.centre(side, e);
    double reach = shapes_.squared_reach(centre);
    tree.search(centre, reach, most, 1e-4, [&](u32 k) {
      const u32 other = candidates[k];
      const auto gap = !free(other) ? std::nullopt : side == 0 ? shapes_.match(e, other) : shapes_.match(other, e);
      if (!gap || *gap >= best.second) return;
      best = {other, *gap};
      reach = *gap == 0 ? -1 : std::min(reach, *gap);
    });
    return {best.first, best.first != no_index ? best.second : 0};
  }

  void match_points(int side) {
    const Array<u32> left = std::move(unmatched()[side]);
    if (left.empty()) return;
    const Array<u32> all = counting(size(1 - side));
    const Nearby tree(shapes_, 1 - side, all);
    for_each(left.size(), [&](u64 k) {
      const auto [other, gap] = closest(side, left[k], tree, all, most_neighbours, [](u32 /*other*/) { return true; });
      partners_[side][left[k]] = other;
      return gap;
    });
  }

  /// Each looks for its closest at once; those that chose one already taken then look again, one after another.
  void pair_nearest() {
    const ElementLists left = unmatched();
    if (!both_have(left)) return;
    const Nearby tree(shapes_, 1, left[1]);
    const u64 most = std::clamp<u64>(search_budget / left[0].size(), 64, most_neighbours);
    const auto search = [&](u64 k) {
      return closest(0, left[0][k], tree, left[1], most, [&](u32 b) { return partners_[1][b] == no_index; });
    };
    std::vector<std::pair<u32, double>> choices(left[0].size());
    parallel_for(choices.size(), [&](u64 k) { choices[k] = search(k); });
    for (const bool again : {false, true}) {
      for (u64 k = 0; k < choices.size(); ++k) {
        if (k % 1024 == 0) poll_progress();
        if (choices[k].first == no_index || partners_[0][left[0][k]] != no_index) continue;
        const auto [b, gap] = again ? search(k) : choices[k];
        if (b == no_index || partners_[1][b] != no_index) continue;
        link(left[0][k], b);
        largest_ = std::max(largest_, gap);
      }
    }
  }

  /// The state of a search for augmenting paths through the elements of the second mesh.
  struct PathSearch {
    const Nearby& tree;
    /// For each element of the second mesh that has been reached, the one of the first that can take it. After a failed
    /// search, what it reached is of no use to the next, and stays marked.
    Array<u32> reached_from;
    std::vector<u32> newly_reached{};
    u64 budget;
  };

  /// Kuhn's algorithm: an element takes a partner from another, which takes another's, until one is free.
  void pair_by_augmenting() {
    const ElementLists left = unmatched();
    if (!both_have(left) || !has_any_match(left[0])) return;
    constexpr u64 visits_for_each_element = 8;
    const Nearby tree(shapes_, 1, counting(size(1)));
    PathSearch search{.tree = tree,
                      .reached_from = Array<u32>(size(1), no_index),
                      .budget = search_budget + visits_for_each_element * size(1)};
    for (const u32 start : left[0]) {
      search.newly_reached.clear();
      const u32 free_end = find_augmenting_path(start, search);
      if (free_end == no_index) {
        if (search.budget == 0) gave_up_ = true;
        continue;
      }
      augment(free_end, search.reached_from);
      for (const u32 b : search.newly_reached) search.reached_from[b] = no_index;
    }
  }

  /// Breadth-first search. Returns the free element of the second mesh at which the path ends, or `no_index`.
  u32 find_augmenting_path(u32 start, PathSearch& search) const {
    u32 free_end = no_index;
    std::deque<u32> queue{start};
    while (!queue.empty() && free_end == no_index && search.budget != 0) {
      poll_progress();
      const u32 a = queue.front();
      queue.pop_front();
      const Vec3<double> centre = shapes_.centre(0, a);
      double reach = shapes_.squared_reach(centre);
      search.tree.search(centre, reach, search.budget, 0, [&](u32 b) {
        --search.budget;
        if (free_end != no_index || search.reached_from[b] != no_index || !shapes_.match(a, b)) return;
        search.reached_from[b] = a;
        search.newly_reached.push_back(b);
        if (partners_[1][b] != no_index) {
          queue.push_back(partners_[1][b]);
          return;
        }
        free_end = b;
        reach = -1;  // Ends the search of the tree.
      });
    }
    return free_end;
  }

  /// Walks a path back from its end. Each element of the first mesh on it gives its partner up for the next.
  void augment(u32 free_end, const Array<u32>& reached_from) {
    u32 b = free_end;
    while (b != no_index) {
      const u32 a = reached_from[b];
      const u32 given_up = partners_[0][a];
      link(a, b);
      largest_ = std::max(largest_, shapes_.match(a, b).value_or(0));
      b = given_up;
    }
  }

  /// Spares most meshes that differ a tree of all their faces: the few left make one, and the other mesh asks it.
  [[nodiscard]] bool has_any_match(const Array<u32>& left) const {
    if (left.size() > size(1) / 16) return left.size() < size(0);
    const Nearby tree(shapes_, 0, left);
    const auto matches = [&](u64 b) {
      return closest(1, static_cast<u32>(b), tree, left, most_neighbours, [](u32 /*a*/) { return true; }).first !=
             no_index;
    };
    return parallel_find(size(1), matches) != size(1);
  }

  const Shapes& shapes_;
  const Execution& execution_;
  bool is_set_;
  ElementLists partners_;
  double largest_ = 0;
  bool gave_up_ = false;
};

}  // namespace

Unmatched find_unmatched(const Shapes& shapes, const Execution& execution) { return Matcher(shapes, execution).run(); }

}  // namespace meshweld::comparing
