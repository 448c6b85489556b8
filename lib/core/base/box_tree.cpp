// The tree is built from the top down. A node is cut at the middle of its items' centres or, where that would leave it
// lopsided, at their median. Pairs are found by descending the tree against itself.
#include "base/box_tree.hpp"

#include <algorithm>

namespace meshweld {
namespace {

using FloatBox = BoxTree::FloatBox;

constexpr u32 largest_leaf = 8;
/// With this many in each leaf, there are no more nodes than items.
constexpr u32 smallest_leaf = 2;

float twice_centre(const FloatBox& box, std::size_t axis) { return box.low[axis] + box.high[axis]; }

float girth_of(const FloatBox& box) {
  return (box.high[0] - box.low[0]) / 4 + (box.high[1] - box.low[1]) / 4 + (box.high[2] - box.low[2]) / 4;
}

struct Spread {
  FloatBox box;
  FloatBox twice_centres;
};

Spread spread_of(std::span<const BoxTree::Item> items) {
  constexpr float far = std::numeric_limits<float>::infinity();
  FloatBox box{{far, far, far}, {-far, -far, -far}};
  FloatBox centres = box;
  for (const BoxTree::Item& item : items) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const float centre = twice_centre(item.box, axis);
      box.low[axis] = std::min(box.low[axis], item.box.low[axis]);
      box.high[axis] = std::max(box.high[axis], item.box.high[axis]);
      centres.low[axis] = std::min(centres.low[axis], centre);
      centres.high[axis] = std::max(centres.high[axis], centre);
    }
  }
  return {box, centres};
}

/// Moves the items of the lower half to the front, and returns how many they are.
u32 partition_items(std::span<BoxTree::Item> items, const FloatBox& twice_centres) {
  constexpr std::size_t most_lopsided = 16;
  const auto extent = [&](std::size_t axis) { return double{twice_centres.high[axis]} - twice_centres.low[axis]; };
  const auto axis = static_cast<std::size_t>(largest_axis({extent(0), extent(1), extent(2)}));
  const float middle = twice_centres.low[axis] / 2 + twice_centres.high[axis] / 2;
  std::size_t lower = 0;
  for (BoxTree::Item& item : items) {  // Lomuto's scheme, which needs no branch.
    const bool is_lower = twice_centre(item.box, axis) < middle;
    std::swap(item, items[lower]);
    lower += is_lower ? 1 : 0;
  }
  const std::size_t fewest = std::max<std::size_t>(smallest_leaf, items.size() / most_lopsided);
  if (std::min(lower, items.size() - lower) >= fewest) return static_cast<u32>(lower);

  const auto is_before = [axis](const BoxTree::Item& a, const BoxTree::Item& b) {
    return std::pair(twice_centre(a.box, axis), a.number) < std::pair(twice_centre(b.box, axis), b.number);
  };
  std::nth_element(items.data(), items.data() + items.size() / 2, items.data() + items.size(), is_before);
  return static_cast<u32>(items.size() / 2);
}

}  // namespace

std::array<BoxTree::Subtree, 2> BoxTree::make_node(const Subtree& tree, std::atomic<u32>& node_count) {
  const std::span<Item> items(&items_[tree.begin], tree.end - tree.begin);
  const Spread spread = spread_of(items);
  if (items.size() <= largest_leaf) {
    nodes_[tree.node] = {spread.box, tree.begin, tree.end - tree.begin};
    return {};
  }
  const u32 middle = tree.begin + partition_items(items, spread.twice_centres);
  const u32 children = node_count.fetch_add(2, std::memory_order_relaxed);
  nodes_[tree.node] = {spread.box, children, 0};
  return {{{children, tree.begin, middle}, {children + 1, middle, tree.end}}};
}

void BoxTree::make_all_nodes(const Subtree& tree, std::atomic<u32>& node_count) {
  for (const Subtree& child : make_node(tree, node_count)) {
    if (child.begin != child.end) make_all_nodes(child, node_count);
  }
}

void BoxTree::build() {
  nodes_.resize(items_.size());
  std::atomic<u32> node_count = 1;
  std::vector<Subtree> level{{0, 0, static_cast<u32>(items_.size())}};
  while (!level.empty()) {
    std::vector<Subtree> next(2 * level.size());
    parallel_tasks(level.size(), [&](u64 k) {
      if (level[k].end - level[k].begin <= block_size()) return make_all_nodes(level[k], node_count);
      std::ranges::copy(make_node(level[k], node_count), &next[2 * k]);
    });
    std::erase_if(next, [](const Subtree& tree) { return tree.begin == tree.end; });
    level = std::move(next);
  }
  nodes_.resize(node_count);
}

class PairSearch {
 public:
  PairSearch(const BoxTree& tree, Callback<u32, u32, bool&> test)
      : tree_(tree), test_(test), is_found_(tree.items_.size(), 0), all_found_(tree.nodes_.size(), 0) {}

  std::vector<u32> run() {
    constexpr u64 tasks_for_a_block = 32;
    const u64 wanted_tasks = tasks_for_a_block * (tree_.items_.size() / block_size());
    std::vector<NodePair> tasks{{0, 0}};
    for (bool has_grown = true; has_grown && tasks.size() < wanted_tasks;) {
      std::vector<NodePair> finer;
      has_grown = false;
      for (const NodePair& pair : tasks) {
        if (descend(pair, [&](const NodePair& below) { finer.push_back(below); })) {
          has_grown = true;
        } else {
          finer.push_back(pair);
        }
      }
      tasks = std::move(finer);
    }
    parallel_tasks(tasks.size(), [&](u64 k) {
      u32 steps = 0;
      search(tasks[k], steps);
    });
    return parallel_select(is_found_.size(), [&](u32 item) { return is_found_[item] != 0; });
  }

 private:
  using Node = BoxTree::Node;
  using NodePair = std::pair<u32, u32>;

  static bool is_set(u8& flag) { return std::atomic_ref(flag).load(std::memory_order_relaxed) != 0; }
  static void set(u8& flag) { std::atomic_ref(flag).store(1, std::memory_order_relaxed); }

  /// Calls `use` with the pairs one level down whose boxes meet. Returns false for two leaves.
  template <class Use>
  bool descend(NodePair pair, const Use& use) const {
    const Array<Node>& nodes = tree_.nodes_;
    auto [opened, other] = pair;
    const bool is_smaller = girth_of(nodes[opened].box) < girth_of(nodes[other].box);
    if (nodes[opened].size != 0 || (nodes[other].size == 0 && is_smaller)) std::swap(opened, other);
    if (nodes[opened].size != 0) return false;
    const u32 left = nodes[opened].first;
    const u32 right = left + 1;
    const auto use_if_boxes_meet = [&](u32 a, u32 b) {
      if (nodes[a].box.meets(nodes[b].box)) use(NodePair{a, b});
    };
    if (opened == other) {
      use(NodePair{left, left});
      use(NodePair{right, right});
      use_if_boxes_meet(left, right);
    } else {
      use_if_boxes_meet(left, other);
      use_if_boxes_meet(right, other);
    }
    return true;
  }

  void search(NodePair pair, u32& steps) {
    constexpr u32 steps_between_polls = 4096;
    if (are_all_found(pair.first) && are_all_found(pair.second)) return;
    if (++steps % steps_between_polls == 0) poll_progress();
    if (!descend(pair, [&](const NodePair& below) { search(below, steps); })) search_leaves(pair);
  }

  /// It may not know yet.
  bool are_all_found(u32 number) {
    if (!is_set(any_found_)) return false;
    if (is_set(all_found_[number])) return true;
    const Node& node = tree_.nodes_[number];
    const auto is_found = [&](const BoxTree::Item& item) { return is_set(is_found_[item.number]); };
    const bool all = node.size == 0 ? is_set(all_found_[node.first]) && is_set(all_found_[node.first + 1])
                                    : std::ranges::all_of(tree_.items_of(node), is_found);
    if (all) set(all_found_[number]);
    return all;
  }

  void search_leaves(NodePair pair) {
    const Node& other_leaf = tree_.nodes_[pair.second];
    std::span<const BoxTree::Item> others = tree_.items_of(other_leaf);
    for (const BoxTree::Item& item : tree_.items_of(tree_.nodes_[pair.first])) {
      if (pair.first == pair.second) others = others.subspan(1);
      if (!item.box.meets(other_leaf.box)) continue;
      for (const BoxTree::Item& other : others) {
        if (item.box.meets(other.box)) try_pair(item.number, other.number);
      }
    }
  }

  void try_pair(u32 a, u32 b) {
    if (is_set(is_found_[a]) && is_set(is_found_[b])) return;
    bool passes = false;
    test_(a, b, passes);
    if (!passes) return;
    set(is_found_[a]);
    set(is_found_[b]);
    if (!is_set(any_found_)) set(any_found_);
  }

  const BoxTree& tree_;
  Callback<u32, u32, bool&> test_;
  Array<u8> is_found_;   ///< For each item.
  Array<u8> all_found_;  ///< For each node.
  u8 any_found_ = 0;
};

std::vector<u32> BoxTree::search_pairs(Callback<u32, u32, bool&> test) const {
  return items_.empty() ? std::vector<u32>() : PairSearch(*this, test).run();
}

}  // namespace meshweld
