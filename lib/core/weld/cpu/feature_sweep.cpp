// Rule 3 for rows of features. Items with different labels never join, so each label's group is a job of its own.
#include <numeric>

#include "meshweld/array.hpp"
#include "weld/cpu/feature_tree.hpp"
#include "weld/cpu/sweep.hpp"

namespace meshweld::cpu {
namespace {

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
