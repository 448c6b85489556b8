// A wide bounding volume hierarchy of axis-aligned boxes, after Wald, Benthin and Boulos, "Getting Rid of Packets"
// (2008). Its shape does not depend on the number of threads.
#pragma once

#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "base/point_tree.hpp"
#include "meshweld/array.hpp"
#include "meshweld/view.hpp"
#include "platform/parallel.hpp"

namespace meshweld {

/// Measured from a tree's origin, and rounded. Rounding keeps the order of numbers, so boxes that meet still do.
struct FloatBox {
  std::array<float, 3> low;
  std::array<float, 3> high;
};

/// A few boxes side by side, which vector instructions test at once. A set of them has a bit for each.
struct BoxLanes {
  static constexpr u32 count = 8;
  using Floats = std::array<float, count>;

  std::array<Floats, 3> low;
  std::array<Floats, 3> high;

  /// The set for which `test(lane)` gives 1. GCC makes vector code of the loop only if it has not unrolled it.
  template <class Test>
  MW_INLINE static u32 where(const Test& test) {
    static constexpr std::array<u32, count> bits{1, 2, 4, 8, 16, 32, 64, 128};
    u32 set = 0;
#pragma GCC unroll 1
    for (u32 lane = 0; lane < count; ++lane) set |= bits[lane] & (0U - test(lane));
    return set;
  }

  [[nodiscard]] MW_INLINE u32 meeting(const FloatBox& box) const {
    return where([&](u32 lane) {
      const auto overlaps = [&](u32 axis) {
        return u32{low[axis][lane] <= box.high[axis]} & u32{box.low[axis] <= high[axis][lane]};
      };
      return overlaps(0) & overlaps(1) & overlaps(2);
    });
  }

  [[nodiscard]] MW_INLINE FloatBox operator[](u32 lane) const {
    return {{low[0][lane], low[1][lane], low[2][lane]}, {high[0][lane], high[1][lane], high[2][lane]}};
  }

  void set(u32 lane, const FloatBox& box) {
    for (u32 axis = 0; axis < 3; ++axis) {
      low[axis][lane] = box.low[axis];
      high[axis][lane] = box.high[axis];
    }
  }
};

/// Tells which boxes a segment passes within a margin of, by the slab test. It errs towards too many.
class SegmentProbe {
 public:
  /// It takes only boxes that meet `reach`, which holds the segment.
  SegmentProbe(const FloatBox& reach, const Point3& from, const Point3& to, double margin);

  [[nodiscard]] MW_INLINE u32 passing(const BoxLanes& boxes) const {
    const u32 in_reach = boxes.meeting(reach_);
    if (!is_slanted_ || in_reach == 0) return in_reach;
    const auto is_passed = [&](u32 lane) {
      const auto at_low = [&](u32 axis) { return (boxes.low[axis][lane] - above_[axis]) * inverse_run_[axis]; };
      const auto at_high = [&](u32 axis) { return (boxes.high[axis][lane] - below_[axis]) * inverse_run_[axis]; };
      const auto enter = [&](u32 axis) { return std::min(at_low(axis), at_high(axis)); };
      const auto leave = [&](u32 axis) { return std::max(at_low(axis), at_high(axis)); };
      const float last_entry = std::max(std::max(enter(0), enter(1)), enter(2));
      const float first_exit = std::min(std::min(leave(0), leave(1)), leave(2));
      return u32{last_entry <= first_exit};
    };
    return in_reach & BoxLanes::where(is_passed);
  }

 private:
  FloatBox reach_;
  bool is_slanted_ = false;       ///< Otherwise its box says nearly as much.
  std::array<float, 3> below_{};  ///< The start, less the margin,
  std::array<float, 3> above_{};  ///< and with it.
  std::array<float, 3> inverse_run_{};
};

class BoxTree {
 public:
  /// `box_of(number)` has to be finite.
  template <class BoxOf>
  BoxTree(u64 count, const BoxOf& box_of) : size_(count) {
    if (count == 0) return;
    origin_ = box_of(static_cast<u32>(count / 2)).low;
    Array<FloatBox> boxes(count);
    parallel_for(count, [&](u64 k) { boxes[k] = rounded(box_of(static_cast<u32>(k))); });
    build(boxes);
  }

  /// Whether `test(number)` holds for an item whose box meets this one, or nearly does. It stops at the first.
  template <class Test>
  [[nodiscard]] bool any_in(const AlignedBox& box, const Test& test) const {
    return any_meeting(rounded(box), test);
  }

  template <class Visit>
  void for_each_in(const AlignedBox& box, const Visit& visit) const {
    static_cast<void>(any_meeting(rounded(box), going_on_after(visit)));
  }

  /// Calls `visit(number)` for the items whose boxes hold this one, or nearly do.
  template <class Visit>
  void for_each_around(const AlignedBox& box, const Visit& visit) const {
    for_each_in({box.high, box.low}, visit);  // To meet a box that is inside out is to hold it.
  }

  /// `any_in` among the items whose boxes also lie within a margin of a segment, and a few more.
  template <class Test>
  [[nodiscard]] bool any_along(const AlignedBox& box, const Point3& from, const Point3& to, double margin,
                               const Test& test) const {
    const SegmentProbe probe(rounded(box), from - origin_, to - origin_, margin);
    return any_chosen([&](const BoxLanes& boxes) { return probe.passing(boxes); }, test);
  }

  template <class Visit>
  void for_each_along(const Point3& from, const Point3& to, double margin, const Visit& visit) const {
    AlignedBox box{from, from};
    box.add(to);
    static_cast<void>(any_along(box.grown(margin), from, to, margin, going_on_after(visit)));
  }

  /// Both are in order.
  struct InPairs {
    std::vector<u32> found;
    std::vector<u32> crowded;  ///< Pairs of two of these may not have been tested.
  };

  /// The items that are in a pair whose boxes meet and that passes two tests, `quick(a, b)` and then `test(a, b)`. It
  /// runs on all threads, and skips the pairs of two items that have both been found. With `most_tests` for the few
  /// items of each leaf it takes linear time, and which items it gives up on depends on timing.
  template <class Quick, class Test>
  [[nodiscard]] InPairs items_in_pairs(const Quick& quick, const Test& test, u32 most_tests = no_index) const {
    const auto filter = [&](std::span<ItemPair>& pairs) {
      std::size_t kept = 0;
      for (const ItemPair pair : pairs) {
        pairs[kept] = pair;
        kept += quick(pair[0], pair[1]) ? 1 : 0;
      }
      pairs = pairs.first(kept);
    };
    return search_pairs(
        filter, [&](u32 a, u32 b, bool& passes) { passes = test(a, b); }, most_tests);
  }

 private:
  friend class PairSearch;
  friend class TreeBuilder;
  using ItemPair = std::array<u32, 2>;
  using PairFilter = Callback<std::span<ItemPair>&>;

  struct Node {
    FloatBox box;
    u32 used_lanes;
    bool is_leaf;
    BoxLanes boxes;
    std::array<u32, BoxLanes::count> children;  ///< Items in a leaf, and otherwise nodes.
  };

  [[nodiscard]] MW_INLINE FloatBox rounded(const AlignedBox& box) const {
    const auto to_float = [](double value) {
      constexpr double largest = 1e38;  // The sum of two is still a float.
      return static_cast<float>(std::max(std::min(value, largest), -largest));
    };
    const Point3 low = box.low - origin_;
    const Point3 high = box.high - origin_;
    return {{to_float(low.x), to_float(low.y), to_float(low.z)},
            {to_float(high.x), to_float(high.y), to_float(high.z)}};
  }

  template <class Visit>
  static auto going_on_after(const Visit& visit) {
    return [&visit](u32 number) {
      visit(number);
      return false;
    };
  }

  [[nodiscard]] InPairs search_pairs(PairFilter filter, Callback<u32, u32, bool&> test, u32 most_tests) const;
  void build(std::span<const FloatBox> boxes);

  template <class Test>
  [[nodiscard]] bool any_meeting(const FloatBox& box, const Test& test) const {
    return any_chosen([&](const BoxLanes& boxes) { return boxes.meeting(box); }, test);
  }

  /// `choose(boxes)` gives the lanes to go on with.
  template <class Choose, class Test>
  [[nodiscard]] bool any_chosen(const Choose& choose, const Test& test) const {
    return size_ != 0 && any_below(nodes_[0], choose, test);
  }

  template <class Choose, class Test>
  [[nodiscard]] bool any_below(const Node& node, const Choose& choose, const Test& test) const {
    for (u32 lanes = choose(node.boxes) & node.used_lanes; lanes != 0; lanes &= lanes - 1) {
      const u32 child = node.children[lowest_bit(lanes)];
      if (node.is_leaf ? test(child) : any_below(nodes_[child], choose, test)) return true;
    }
    return false;
  }

  u64 size_;
  Point3 origin_{};
  Array<Node> nodes_;
};

}  // namespace meshweld
