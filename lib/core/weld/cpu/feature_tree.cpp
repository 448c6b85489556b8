#include "weld/cpu/feature_tree.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "weld/pipeline/grid.hpp"

namespace meshweld::cpu {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

}  // namespace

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

}  // namespace meshweld::cpu
