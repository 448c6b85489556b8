// A bounding volume hierarchy of axis-aligned boxes. Its shape does not depend on the number of threads.
#pragma once

#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "base/point_tree.hpp"
#include "meshweld/array.hpp"
#include "platform/parallel.hpp"

namespace meshweld {

class BoxTree {
 public:
  /// Measured from the tree's origin, and rounded. Rounding keeps the order of numbers, so boxes that meet still do.
  struct FloatBox {
    std::array<float, 3> low;
    std::array<float, 3> high;

    [[nodiscard]] bool meets(const FloatBox& other) const {
      unsigned overlaps = 1;
      for (std::size_t axis = 0; axis < 3; ++axis)
        overlaps &= static_cast<unsigned>(low[axis] <= other.high[axis]) & (other.low[axis] <= high[axis] ? 1U : 0U);
      return overlaps != 0;
    }
  };
  struct Item {
    FloatBox box;
    u32 number;
  };

  /// `box_of(number)` has to be finite.
  template <class BoxOf>
  BoxTree(u64 count, const BoxOf& box_of) : items_(count) {
    if (count == 0) return;
    origin_ = box_of(static_cast<u32>(count / 2)).low;
    parallel_for(count, [&](u64 k) { items_[k] = {rounded(box_of(static_cast<u32>(k))), static_cast<u32>(k)}; });
    build();
  }

  /// Whether `test(number)` holds for an item whose box meets this one, or nearly does. It stops at the first.
  template <class Test>
  [[nodiscard]] bool any_in(const AlignedBox& box, const Test& test) const {
    return !items_.empty() && any_below(nodes_[0], rounded(box), test);
  }

  template <class Visit>
  void for_each_in(const AlignedBox& box, const Visit& visit) const {
    for_each_meeting(rounded(box), visit);
  }

  /// Calls `visit(number)` for the items whose boxes hold this one, or nearly do.
  template <class Visit>
  void for_each_around(const AlignedBox& box, const Visit& visit) const {
    const FloatBox inner = rounded(box);
    for_each_meeting({inner.high, inner.low}, visit);  // To meet a box that is inside out is to hold it.
  }

  /// The items, in order, that are in a pair whose boxes meet and that passes two tests, `quick(a, b)` and then
  /// `test(a, b)`. It runs on all threads, and skips the pairs of two items that have both been found.
  template <class Quick, class Test>
  [[nodiscard]] std::vector<u32> items_in_pairs(const Quick& quick, const Test& test) const {
    const auto filter = [&](std::span<ItemPair>& pairs) {
      std::size_t kept = 0;
      for (const ItemPair pair : pairs) {
        pairs[kept] = pair;
        kept += quick(pair[0], pair[1]) ? 1 : 0;
      }
      pairs = pairs.first(kept);
    };
    return search_pairs(filter, [&](u32 a, u32 b, bool& passes) { passes = test(a, b); });
  }

 private:
  friend class PairSearch;
  using ItemPair = std::array<u32, 2>;
  using PairFilter = Callback<std::span<ItemPair>&>;

  struct Node {
    FloatBox box;
    u32 first;  ///< Of a leaf's items, or of an inner node's two children.
    u32 size;   ///< 0 for an inner node.
  };
  struct Subtree {
    u32 node;
    u32 begin;
    u32 end;
  };

  [[nodiscard]] FloatBox rounded(const AlignedBox& box) const {
    const auto to_floats = [](const Point3& offset) {
      constexpr double largest = 1e38;  // The sum of two is still a float.
      const auto to_float = [=](double value) { return static_cast<float>(std::clamp(value, -largest, largest)); };
      return std::array{to_float(offset.x), to_float(offset.y), to_float(offset.z)};
    };
    return {to_floats(box.low - origin_), to_floats(box.high - origin_)};
  }
  [[nodiscard]] std::span<const Item> items_of(const Node& leaf) const { return {&items_[leaf.first], leaf.size}; }

  [[nodiscard]] std::vector<u32> search_pairs(PairFilter filter, Callback<u32, u32, bool&> test) const;
  void build();
  /// Fills in a leaf, or an inner node but for its box. Returns its two subtrees, which for a leaf are empty.
  std::array<Subtree, 2> make_node(const Subtree& tree, std::atomic<u32>& node_count);
  void fit_to_children(Node& node);
  void make_all_nodes(const Subtree& tree, std::atomic<u32>& node_count);

  template <class Visit>
  void for_each_meeting(const FloatBox& box, const Visit& visit) const {
    const auto visit_and_go_on = [&](u32 number) {
      visit(number);
      return false;
    };
    if (!items_.empty()) static_cast<void>(any_below(nodes_[0], box, visit_and_go_on));
  }

  template <class Test>
  [[nodiscard]] bool any_below(const Node& node, const FloatBox& box, const Test& test) const {
    if (!node.box.meets(box)) return false;
    if (node.size == 0) return any_below(nodes_[node.first], box, test) || any_below(nodes_[node.first + 1], box, test);
    return std::ranges::any_of(items_of(node),
                               [&](const Item& item) { return item.box.meets(box) && test(item.number); });
  }

  Point3 origin_{};
  Array<Item> items_;
  Array<Node> nodes_;
};

}  // namespace meshweld
