// Rule 3 for rows of features. Items with different labels never join, so each label's group is a job of its own.
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "meshweld/array.hpp"
#include "platform/parallel.hpp"
#include "rules/distance.hpp"
#include "weld/cpu/sweep.hpp"
#include "weld/pipeline/grid.hpp"

namespace meshweld::cpu {
namespace {

// Range search with deletion among rows of features, for what is too wide for the grid of pipeline/grid.hpp.
//
// A k-d tree (Bentley 1975) finds the leaves that a query can reach, which settles the matter where a few components
// tell rows apart. Where it takes dozens, no tree prunes. So each leaf also has a range-encoded bitmap index (Chan and
// Ioannidis 1998), which tests one component of all its rows at once. Both only narrow a search: `within` decides.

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

constexpr double unbounded = std::numeric_limits<double>::infinity();

FeatureTree::FeatureTree(const FeatureRows& rows, std::span<const u32> items)
    : rows_(rows),
      items_(items.begin(), items.end()),
      splits_(divide_up(items.size(), leaf_size)),
      remaining_(splits_.size()),
      index_(splits_.size() * rows.width() * (buckets + 1)),
      windows_(rows.width()) {
  for (const FeatureSpan& span : rows.spans)
    reach_.resize(span.end, is_finite(span.limit) ? Grid::make(span.limit, 1).reach : unbounded);
  box_ = box_of(root());
  split(root());
}

std::span<u32> FeatureTree::items_of(const Subtree& tree) {
  const u64 begin = tree.first * leaf_size;
  const u64 end = std::min<u64>(tree.last * leaf_size, items_.size());
  return std::span(items_).subspan(begin, end - begin);
}

/// A NaN is placed at infinity, so that coordinates have an order.
double FeatureTree::coordinate(u32 item, u32 component) const {
  const double value = rows_.row(item)[component];
  return std::isnan(value) ? unbounded : value;
}

/// It never falls as the coordinate rises, even where the box has no width or no end.
u32 FeatureTree::bucket_of(double coordinate, u32 component) const {
  const Interval& all = box_[component];
  const double place = (coordinate - all.low) * (buckets / (all.high - all.low));
  if (place >= buckets - 1) return buckets - 1;
  return place > 0 ? static_cast<u32>(place) : 0;
}

std::vector<FeatureTree::Interval> FeatureTree::box_of(const Subtree& tree) {
  std::vector<Interval> box(rows_.width(), {unbounded, -unbounded});
  for (const u32 item : items_of(tree)) {
    for (u32 c = 0; c < box.size(); ++c) {
      const double value = coordinate(item, c);
      box[c] = {std::min(box[c].low, value), std::max(box[c].high, value)};
    }
  }
  return box;
}

/// Halves the subtree along the component that is widest for its tolerance, down to the leaves.
void FeatureTree::split(const Subtree& tree) {
  if (tree.is_leaf()) {
    index_leaf(tree.first);
    return;
  }
  const std::vector<Interval> box = box_of(tree);
  u32 widest = 0;
  double greatest_width = 0;
  for (u32 c = 0; c < box.size(); ++c) {
    const double width = (box[c].high - box[c].low) / reach_[c];
    if (width > greatest_width) {
      widest = c;
      greatest_width = width;
    }
  }
  const auto along_widest = [&](u32 item) { return coordinate(item, widest); };
  const std::span<u32> lower = items_of(tree.lower());
  std::ranges::nth_element(items_of(tree), items_of(tree).begin() + std::ssize(lower), {}, along_widest);
  const u32 last_of_lower = std::ranges::max(lower, {}, along_widest);
  const u32 first_of_upper = items_of(tree.upper()).front();
  splits_[tree.middle()] = {widest, along_widest(last_of_lower), along_widest(first_of_upper)};
  split(tree.lower());
  split(tree.upper());
}

void FeatureTree::index_leaf(u64 leaf) {
  const std::span<const u32> items = items_of({leaf, leaf + 1});
  remaining_[leaf] = ~u64{0} >> (leaf_size - items.size());
  for (u32 c = 0; c < rows_.width(); ++c) {
    u64* below = &index_[(leaf * rows_.width() + c) * (buckets + 1)];
    for (u32 k = 0; k < items.size(); ++k) below[bucket_of(coordinate(items[k], c), c) + 1] |= u64{1} << k;
    for (u32 bucket = 1; bucket <= buckets; ++bucket) below[bucket] |= below[bucket - 1];
  }
}

void FeatureTree::aim_at(u32 item) {
  const double* row = rows_.row(item);
  for (const FeatureSpan& span : rows_.spans) {
    // Rule 4: a value that is not finite joins only its equals.
    const bool finite = std::all_of(row + span.begin, row + span.end, [](double value) { return is_finite(value); });
    for (u32 c = span.begin; c < span.end; ++c) {
      const double margin = finite ? reach_[c] : 0;
      const Interval reach{coordinate(item, c) - margin, coordinate(item, c) + margin};
      const u32 words_before = c * (buckets + 1);
      windows_[c] = {reach, words_before + bucket_of(reach.low, c), words_before + bucket_of(reach.high, c) + 1};
    }
  }
}

bool FeatureTree::is_empty(const Subtree& tree) const {
  return tree.is_leaf() ? remaining_[tree.first] == 0 : splits_[tree.middle()].is_empty;
}

void FeatureTree::take_near(u32 item, Callback<u32> use) {
  aim_at(item);
  search(root(), item, use);
}

void FeatureTree::search(const Subtree& tree, u32 item, Callback<u32> use) {
  if (is_empty(tree)) return;
  if (tree.is_leaf()) {
    search_leaf(tree.first, item, use);
    return;
  }
  Split& halves = splits_[tree.middle()];
  const Interval& reach = windows_[halves.component].reach;
  if (reach.low <= halves.lower_end) search(tree.lower(), item, use);
  if (reach.high >= halves.upper_start) search(tree.upper(), item, use);
  halves.is_empty = is_empty(tree.lower()) && is_empty(tree.upper());
}

void FeatureTree::search_leaf(u64 leaf, u32 item, Callback<u32> use) {
  const u64* words = &index_[leaf * rows_.width() * (buckets + 1)];
  u64 candidates = remaining_[leaf];
  for (const Window& window : windows_) {
    candidates &= words[window.through_last_bucket] & ~words[window.below_first_bucket];
    if (candidates == 0) return;
  }
  for (; candidates != 0; candidates &= candidates - 1) {
    const int bit = std::countr_zero(candidates);
    const u32 other = items_[leaf * leaf_size + bit];
    if (!rows_.are_near(item, other)) continue;
    remaining_[leaf] &= ~(u64{1} << bit);
    use(other);
  }
}

/// The items of each label, in order, by a counting sort.
class LabelGroups {
 public:
  LabelGroups(const u32* labels, u32 count) : labels_(labels), items_(count) {
    const u32 largest = *std::max_element(labels, labels + count);
    starts_.assign(u64{largest} + 2, 0);
    for (u32 item = 0; item < count; ++item) ++starts_[labels[item]];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (u32 item = count; item != 0; --item) {
      u32& start = starts_[labels[item - 1]];
      --start;
      items_[start] = item - 1;
    }
  }

  /// Calls `use` with each group that starts at a place in `begin..end` of the sorted items.
  template <class Use>
  void for_each_starting_in(u64 begin, u64 end, const Use& use) const {
    for (u64 place = begin; place < end;) {
      const u32 label = labels_[items_[place]];
      const u64 next = starts_[label + u64{1}];
      if (starts_[label] == place) use(std::span(items_).subspan(place, next - place));
      place = next;
    }
  }

 private:
  const u32* labels_;
  Array<u32> items_;
  Array<u32> starts_;
};

/// Stands in for a `FeatureTree` over a group so small that it would have one leaf.
struct FewFeatures {
  const FeatureRows& rows;
  std::span<const u32> items;
  const u32* anchors;

  template <class Use>
  void take_near(u32 item, const Use& use) const {
    for (const u32 other : items) {
      if (anchors[other] == no_index && (other == item || rows.are_near(item, other))) use(other);
    }
  }
};

/// Each item that is still free in its turn becomes an anchor, and takes the free items near it: a greedy independent
/// set. With `chain`, those take theirs for it too: a flood fill.
template <class FreeItems>
void settle_group(FreeItems& free_items, std::span<const u32> group, bool chain, u32* anchors,
                  std::vector<u32>& frontier) {
  constexpr u64 searches_between_polls = 1024;
  u64 searches = 0;
  for (const u32 item : group) anchors[item] = no_index;
  for (const u32 anchor : group) {
    if (anchors[anchor] != no_index) continue;
    const auto take = [&](u32 item) {
      anchors[item] = anchor;
      if (chain && item != anchor) frontier.push_back(item);
    };
    frontier.push_back(anchor);
    while (!frontier.empty()) {
      const u32 item = frontier.back();
      frontier.pop_back();
      free_items.take_near(item, take);
      ++searches;
      if (searches % searches_between_polls == 0) poll_progress();
    }
  }
}

}  // namespace

void sweep_features(const Space<double>& space, u32 count, bool chain, u32* anchors) {
  const FeatureRows rows{space.features(0), {space.spans, space.span_count}};
  const LabelGroups groups(space.labels, count);
  const auto settle_block = [&](u64 begin, u64 end) {
    report_progress(begin, count);
    std::vector<u32> frontier;
    groups.for_each_starting_in(begin, end, [&](std::span<const u32> group) {
      if (group.size() <= FeatureTree::leaf_size) {
        FewFeatures few{rows, group, anchors};
        settle_group(few, group, chain, anchors, frontier);
      } else {
        FeatureTree tree(rows, group);
        settle_group(tree, group, chain, anchors, frontier);
      }
    });
  };
  const u64 block = block_size() / 16;  // An item can cost far more here than in other loops.
  parallel_blocks(count, settle_block, block);
}

}  // namespace meshweld::cpu
