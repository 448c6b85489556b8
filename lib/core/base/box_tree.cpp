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

void add_to(FloatBox& box, const FloatBox& more) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    box.low[axis] = std::min(box.low[axis], more.low[axis]);
    box.high[axis] = std::max(box.high[axis], more.high[axis]);
  }
}

/// Of a sample, if the items are many.
FloatBox spread_of_twice_centres(std::span<const BoxTree::Item> items) {
  constexpr std::size_t least_sample = 32;
  const auto centre_of = [](const FloatBox& box) {
    const std::array centre{twice_centre(box, 0), twice_centre(box, 1), twice_centre(box, 2)};
    return FloatBox{centre, centre};
  };
  FloatBox spread = centre_of(items.back().box);
  const std::size_t step = std::max<std::size_t>(1, items.size() / least_sample);
  for (std::size_t k = 0; k < items.size(); k += step) add_to(spread, centre_of(items[k].box));
  return spread;
}

/// Moves the items of the lower half to the front, and returns how many they are.
u32 partition_items(std::span<BoxTree::Item> items) {
  constexpr std::size_t most_lopsided = 16;
  const FloatBox twice_centres = spread_of_twice_centres(items);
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
  if (items.size() <= largest_leaf) {
    Node& leaf = nodes_[tree.node] = {items[0].box, tree.begin, tree.end - tree.begin};
    for (const Item& item : items) add_to(leaf.box, item.box);
    return {};
  }
  const u32 middle = tree.begin + partition_items(items);
  const u32 children = node_count.fetch_add(2, std::memory_order_relaxed);
  nodes_[tree.node] = {{}, children, 0};
  return {{{children, tree.begin, middle}, {children + 1, middle, tree.end}}};
}

void BoxTree::fit_to_children(Node& node) {
  node.box = nodes_[node.first].box;
  add_to(node.box, nodes_[node.first + 1].box);
}

void BoxTree::make_all_nodes(const Subtree& tree, std::atomic<u32>& node_count) {
  const auto [left, right] = make_node(tree, node_count);
  if (left.begin == left.end) return;
  make_all_nodes(left, node_count);
  make_all_nodes(right, node_count);
  fit_to_children(nodes_[tree.node]);
}

void BoxTree::build() {
  nodes_.resize(items_.size());
  std::atomic<u32> node_count = 1;
  const auto is_small = [](const Subtree& tree) { return tree.end - tree.begin <= block_size(); };
  std::vector<u32> upper_nodes;
  std::vector<Subtree> level{{0, 0, static_cast<u32>(items_.size())}};
  while (!level.empty()) {
    std::vector<Subtree> next(2 * level.size());
    parallel_tasks(level.size(), [&](u64 k) {
      if (is_small(level[k])) return make_all_nodes(level[k], node_count);
      std::ranges::copy(make_node(level[k], node_count), &next[2 * k]);
    });
    for (const Subtree& tree : level) {
      if (!is_small(tree)) upper_nodes.push_back(tree.node);
    }
    std::erase_if(next, [](const Subtree& tree) { return tree.begin == tree.end; });
    level = std::move(next);
  }
  for (auto node = upper_nodes.rbegin(); node != upper_nodes.rend(); ++node) fit_to_children(nodes_[*node]);
  nodes_.resize(node_count);
}

class PairSearch {
 public:
  PairSearch(const BoxTree& tree, BoxTree::PairFilter filter, Callback<u32, u32, bool&> test)
      : tree_(tree),
        filter_(filter),
        test_(test),
        is_found_(tree.items_.size(), 0),
        all_found_(tree.nodes_.size(), 0) {}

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

  /// The pairs are listed with no branch, since it is a toss-up whether two boxes meet.
  void search_leaves(NodePair leaves) {
    std::array<BoxTree::ItemPair, largest_leaf * largest_leaf + 1> listed;
    std::size_t count = 0;
    const Node& other_leaf = tree_.nodes_[leaves.second];
    std::span<const BoxTree::Item> others = tree_.items_of(other_leaf);
    for (const BoxTree::Item& item : tree_.items_of(tree_.nodes_[leaves.first])) {
      if (leaves.first == leaves.second) others = others.subspan(1);
      if (!item.box.meets(other_leaf.box)) continue;
      for (const BoxTree::Item& other : others) {
        listed[count] = {item.number, other.number};
        count += item.box.meets(other.box) ? 1 : 0;
      }
    }
    std::span<BoxTree::ItemPair> pairs(listed.data(), count);
    filter_(pairs);
    for (const auto [a, b] : pairs) try_pair(a, b);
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
  BoxTree::PairFilter filter_;
  Callback<u32, u32, bool&> test_;
  Array<u8> is_found_;   ///< For each item.
  Array<u8> all_found_;  ///< For each node.
  u8 any_found_ = 0;
};

std::vector<u32> BoxTree::search_pairs(PairFilter filter, Callback<u32, u32, bool&> test) const {
  return items_.empty() ? std::vector<u32>() : PairSearch(*this, filter, test).run();
}

}  // namespace meshweld
