// Range search with deletion among rows of features, for what is too wide for the grid of pipeline/grid.hpp.
//
// A k-d tree (Bentley 1975) finds the leaves that a query can reach, which settles the matter where a few components
// tell rows apart. Where it takes dozens, no tree prunes. So each leaf also has a range-encoded bitmap index (Chan and
// Ioannidis 1998), which tests one component of all its rows at once. Both only narrow a search: `within` decides.
#pragma once

#include <span>
#include <vector>

#include "platform/parallel.hpp"
#include "rules/distance.hpp"

namespace meshweld::cpu {

/// A packed row of doubles for each item.
struct FeatureRows {
  const double* values;
  std::span<const FeatureSpan> spans;

  [[nodiscard]] u32 width() const { return spans.back().end; }
  [[nodiscard]] const double* row(u32 item) const { return values + u64{item} * width(); }

  [[nodiscard]] bool are_near(u32 a, u32 b) const {
    return std::ranges::all_of(spans, [&](const FeatureSpan& span) { return within(row(a), row(b), span); });
  }
};

class FeatureTree {
 public:
  static constexpr u64 leaf_size = 64;  ///< The bits of a word.

  FeatureTree(const FeatureRows& rows, std::span<const u32> items);

  /// Removes the items that are near `item`, which may include itself, and calls `use` with each.
  void take_near(u32 item, Callback<u32> use);

 private:
  /// Enough that few rows pass a component's test only because of where a bucket ends.
  static constexpr u32 buckets = 16;

  struct Interval {
    double low;
    double high;
  };

  /// The leaves `first..last`.
  struct Subtree {
    u64 first;
    u64 last;

    [[nodiscard]] bool is_leaf() const { return last - first == 1; }
    [[nodiscard]] u64 middle() const { return first + (last - first) / 2; }
    [[nodiscard]] Subtree lower() const { return {first, middle()}; }
    [[nodiscard]] Subtree upper() const { return {middle(), last}; }
  };

  struct Split {
    u32 component = 0;
    double lower_end = 0;  ///< The greatest coordinate in the lower half.
    double upper_start = 0;
    bool is_empty = false;
  };

  /// One component of the current query: where its matches can be, and the places of two words in a leaf's index.
  struct Window {
    Interval reach;
    u32 below_first_bucket;
    u32 through_last_bucket;
  };

  [[nodiscard]] Subtree root() const { return {0, remaining_.size()}; }
  [[nodiscard]] std::span<u32> items_of(const Subtree& tree);
  [[nodiscard]] double coordinate(u32 item, u32 component) const;
  [[nodiscard]] u32 bucket_of(double coordinate, u32 component) const;
  [[nodiscard]] std::vector<Interval> box_of(const Subtree& tree);
  [[nodiscard]] bool is_empty(const Subtree& tree) const;

  void split(const Subtree& tree);
  void index_leaf(u64 leaf);
  void aim_at(u32 item);
  void search(const Subtree& tree, u32 item, Callback<u32> use);
  void search_leaf(u64 leaf, u32 item, Callback<u32> use);

  FeatureRows rows_;
  std::vector<u32> items_;      ///< In the order of the leaves.
  std::vector<double> reach_;   ///< For each component, the most by which near rows differ.
  std::vector<Interval> box_;   ///< Of all items.
  std::vector<Split> splits_;   ///< Under the first leaf of each one's upper half.
  std::vector<u64> remaining_;  ///< For each leaf, a bit for each item that has not been taken.
  /// For each leaf, component and `b` from 0 to `buckets`: a bit for each item in a bucket below `b`.
  std::vector<u64> index_;
  std::vector<Window> windows_;
};

}  // namespace meshweld::cpu
