// The tree is built from the top down. Items are cut in two at the middle of their centres or, where that would be
// lopsided, at their median; a node cuts its largest child again until it is full. Pairs are found by descending the
// tree against itself.
#include "base/box_tree.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace meshweld {

/// All that is sorted of an item, which one instruction can move.
struct alignas(16) ItemCentre {
  std::array<float, 3> doubled;
  u32 item;
};

namespace {

constexpr u32 largest_leaf = BoxLanes::count;
constexpr u32 smallest_leaf = 2;

float girth_of(const FloatBox& box) {
  return (box.high[0] - box.low[0]) / 4 + (box.high[1] - box.low[1]) / 4 + (box.high[2] - box.low[2]) / 4;
}

void add_to(FloatBox& box, const FloatBox& more) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    box.low[axis] = std::min(box.low[axis], more.low[axis]);
    box.high[axis] = std::max(box.high[axis], more.high[axis]);
  }
}

/// Of a sample, if they are many.
FloatBox spread_of(std::span<const ItemCentre> centres) {
  constexpr std::size_t least_sample = 32;
  FloatBox spread{centres.back().doubled, centres.back().doubled};
  const std::size_t step = std::max<std::size_t>(1, centres.size() / least_sample);
  for (std::size_t k = 0; k < centres.size(); k += step) add_to(spread, {centres[k].doubled, centres[k].doubled});
  return spread;
}

/// Moves the lower half to the front, and returns how many they are.
u32 partition_centres(std::span<ItemCentre> centres) {
  constexpr std::size_t most_lopsided = 16;
  const FloatBox spread = spread_of(centres);
  const auto extent = [&](std::size_t axis) { return double{spread.high[axis]} - spread.low[axis]; };
  const auto axis = static_cast<std::size_t>(largest_axis({extent(0), extent(1), extent(2)}));
  const float middle = spread.low[axis] / 2 + spread.high[axis] / 2;
  std::size_t lower = 0;
  for (ItemCentre& centre : centres) {  // Lomuto's scheme, which needs no branch.
    const bool is_lower = centre.doubled[axis] < middle;
    const auto displaced = load<std::array<u64, 2>>(&centres[lower]);
    centres[lower] = centre;
    store(&centre, displaced);
    lower += is_lower ? 1 : 0;
  }
  const std::size_t fewest = std::max<std::size_t>(smallest_leaf, centres.size() / most_lopsided);
  if (std::min(lower, centres.size() - lower) >= fewest) return static_cast<u32>(lower);

  const auto is_before = [axis](const ItemCentre& a, const ItemCentre& b) {
    return std::pair(a.doubled[axis], a.item) < std::pair(b.doubled[axis], b.item);
  };
  std::nth_element(centres.data(), centres.data() + centres.size() / 2, centres.data() + centres.size(), is_before);
  return static_cast<u32>(centres.size() / 2);
}

}  // namespace

SegmentProbe::SegmentProbe(const FloatBox& reach, const Point3& from, const Point3& to, double margin) : reach_(reach) {
  constexpr double largest_size = 1e30;    // Outside these, the test could overflow a float,
  constexpr double smallest_size = 1e-20;  // or underflow one.
  constexpr double rounding = 16.0 * std::numeric_limits<float>::epsilon();
  constexpr double margins_that_pay = 4;
  float size = 0;
  for (u32 axis = 0; axis < 3; ++axis) size = std::max({size, -reach.low[axis], reach.high[axis]});
  if (size < smallest_size || size > largest_size) return;
  const double least_run = rounding * size;
  const double wider_margin = margin + 2 * least_run;
  int long_runs = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const double run = coordinate(to - from, axis);
    long_runs += std::abs(run) > margins_that_pay * wider_margin ? 1 : 0;
    below_[axis] = static_cast<float>(coordinate(from, axis) - wider_margin);
    above_[axis] = static_cast<float>(coordinate(from, axis) + wider_margin);
    inverse_run_[axis] = static_cast<float>(1 / std::copysign(std::max(std::abs(run), least_run), run));
  }
  is_slanted_ = long_runs > 1;
}

// ---- Building ----

/// It finds the shape of the tree first, in records far smaller than nodes, whose number is not known until then.
class TreeBuilder {
 public:
  explicit TreeBuilder(std::span<const FloatBox> boxes) : boxes_(boxes), centres_(boxes.size()), plans_(boxes.size()) {
    parallel_for(boxes.size(), [&](u64 k) {
      const auto [low, high] = boxes[k];
      centres_[k] = {{low[0] + high[0], low[1] + high[1], low[2] + high[2]}, static_cast<u32>(k)};
    });
    plans_[0] = {0, static_cast<u32>(boxes.size()), 0, 0};
  }

  Array<BoxTree::Node> run() {
    std::vector<u32> upper_nodes;
    std::vector<u32> lower_roots;
    for (std::vector<u32> level{0}; !level.empty();) {
      parallel_tasks(level.size(), [&](u64 k) { is_small(level[k]) ? plan_subtree(level[k]) : plan_node(level[k]); });
      for (const u32 node : std::exchange(level, {})) {
        (is_small(node) ? lower_roots : upper_nodes).push_back(node);
        for (u32 lane = 0; !is_small(node) && lane < plans_[node].children; ++lane)
          level.push_back(plans_[node].first_child + lane);
      }
    }
    nodes_.resize(node_count_);
    parallel_tasks(lower_roots.size(), [&](u64 k) { fill_subtree(lower_roots[k]); });
    std::for_each(upper_nodes.rbegin(), upper_nodes.rend(), [&](u32 node) { fill_node(node); });
    return std::move(nodes_);
  }

 private:
  /// With `smallest_leaf` items in each leaf, there are no more nodes than items.
  struct Plan {
    u32 begin;  ///< Among the centres.
    u32 size;
    u32 first_child;
    u32 children;  ///< 0 for a leaf.
  };

  [[nodiscard]] bool is_small(u32 node) const { return plans_[node].size <= block_size(); }

  void plan_node(u32 node) {
    Plan& plan = plans_[node];
    if (plan.size <= largest_leaf) return;
    std::array<Plan, BoxLanes::count> children{plan};
    u32 count = 1;
    for (; count < children.size(); ++count) {
      Plan* largest = std::ranges::max_element(children.data(), children.data() + count, {}, &Plan::size);
      if (largest->size <= largest_leaf) break;
      const u32 lower = partition_centres({&centres_[largest->begin], largest->size});
      std::copy_backward(largest + 1, children.data() + count, children.data() + count + 1);
      largest[1] = {largest->begin + lower, largest->size - lower, 0, 0};
      largest->size = lower;
    }
    plan.first_child = node_count_.fetch_add(count, std::memory_order_relaxed);
    plan.children = count;
    std::copy_n(children.begin(), count, &plans_[plan.first_child]);
  }

  void plan_subtree(u32 node) {
    plan_node(node);
    for (u32 lane = 0; lane < plans_[node].children; ++lane) plan_subtree(plans_[node].first_child + lane);
  }

  void fill_node(u32 number) {
    const Plan plan = plans_[number];
    BoxTree::Node& node = nodes_[number] = {};
    node.is_leaf = plan.children == 0;
    const u32 lanes = node.is_leaf ? plan.size : plan.children;
    node.used_lanes = (1U << lanes) - 1;
    const auto child_in = [&](u32 lane) {
      return node.is_leaf ? centres_[plan.begin + lane].item : plan.first_child + lane;
    };
    const auto box_of = [&](u32 child) { return node.is_leaf ? boxes_[child] : nodes_[child].box; };
    FloatBox whole = box_of(child_in(0));
    for (u32 lane = 0; lane < lanes; ++lane) {
      node.children[lane] = child_in(lane);
      const FloatBox box = box_of(node.children[lane]);
      node.boxes.set(lane, box);
      add_to(whole, box);
    }
    node.box = whole;
  }

  void fill_subtree(u32 node) {
    for (u32 lane = 0; lane < plans_[node].children; ++lane) fill_subtree(plans_[node].first_child + lane);
    fill_node(node);
  }

  std::span<const FloatBox> boxes_;
  Array<ItemCentre> centres_;
  Array<Plan> plans_;
  std::atomic<u32> node_count_ = 1;
  Array<BoxTree::Node> nodes_;
};

void BoxTree::build(std::span<const FloatBox> boxes) { nodes_ = TreeBuilder(boxes).run(); }

// ---- Pairs ----

class PairSearch {
 public:
  PairSearch(const BoxTree& tree, BoxTree::PairFilter filter, Callback<u32, u32, bool&> test, u32 most_tests)
      : nodes_(tree.nodes_),
        filter_(filter),
        test_(test),
        most_tests_(most_tests),
        is_found_(tree.size_, 0),
        all_found_(nodes_.size(), 0),
        all_crowded_(nodes_.size(), 0),
        tests_(nodes_.size(), 0) {}

  BoxTree::InPairs run() {
    constexpr u64 tasks_for_a_block = 32;
    const u64 wanted_tasks = tasks_for_a_block * (is_found_.size() / block_size());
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
    std::vector<u32> crowded = collect_blocks<u32>(nodes_.size(), [&](u64 node, std::vector<u32>& items) {
      if (all_crowded_[node] != 0 && nodes_[node].is_leaf)
        std::ranges::copy(children_of(nodes_[node]), std::back_inserter(items));
    });
    std::sort(crowded.begin(), crowded.end());
    return {parallel_select(is_found_.size(), [&](u32 item) { return is_found_[item] != 0; }), std::move(crowded)};
  }

 private:
  using Node = BoxTree::Node;
  using NodePair = std::pair<u32, u32>;

  /// Calls `use` with each child of one node and each of another that it meets. Of one node, each pair comes once.
  template <class Use>
  static void for_each_pair_of_children(const Node& one, const Node& other, const Use& use) {
    for (u32 lanes = one.boxes.meeting(other.box) & one.used_lanes; lanes != 0;) {
      const u32 lane = lowest_bit(lanes);
      lanes &= lanes - 1;
      const u32 open_lanes = &one == &other ? lanes : other.used_lanes;
      for (u32 met = other.boxes.meeting(one.boxes[lane]) & open_lanes; met != 0; met &= met - 1)
        use(one.children[lane], other.children[lowest_bit(met)]);
    }
  }

  /// Calls `use` with the pairs one level down whose boxes meet. Returns false for two leaves.
  template <class Use>
  bool descend(NodePair pair, const Use& use) const {
    auto [opened, other] = pair;
    const bool is_smaller = girth_of(nodes_[opened].box) < girth_of(nodes_[other].box);
    if (nodes_[opened].is_leaf || (!nodes_[other].is_leaf && is_smaller)) std::swap(opened, other);
    const Node& node = nodes_[opened];
    if (node.is_leaf) return false;
    if (opened == other) {
      for (const u32 child : children_of(node)) use(NodePair{child, child});
      for_each_pair_of_children(node, node, [&](u32 a, u32 b) { use(NodePair{a, b}); });
    } else {
      for (u32 lanes = node.boxes.meeting(nodes_[other].box) & node.used_lanes; lanes != 0; lanes &= lanes - 1)
        use(NodePair{node.children[lowest_bit(lanes)], other});
    }
    return true;
  }

  static std::span<const u32> children_of(const Node& node) {
    return {node.children.data(), count_bits(node.used_lanes)};
  }

  void search(NodePair pair, u32& steps) {
    constexpr u32 steps_between_polls = 4096;
    if (are_all_found(pair.first) && are_all_found(pair.second)) return;
    if (are_all_crowded(pair.first) && are_all_crowded(pair.second)) return;
    if (++steps % steps_between_polls == 0) poll_progress();
    if (!descend(pair, [&](const NodePair& below) { search(below, steps); })) search_leaves(pair);
  }

  /// It may not know yet.
  bool are_all_found(u32 number) {
    if (!is_raised(any_found_)) return false;
    if (is_raised(all_found_[number])) return true;
    const Node& node = nodes_[number];
    Array<u8>& flags = node.is_leaf ? is_found_ : all_found_;
    const bool all = std::ranges::all_of(children_of(node), [&](u32 child) { return is_raised(flags[child]); });
    if (all) raise_flag(all_found_[number]);
    return all;
  }

  /// Likewise.
  bool are_all_crowded(u32 number) {
    if (!is_raised(any_crowded_)) return false;
    if (is_raised(all_crowded_[number])) return true;
    const Node& node = nodes_[number];
    const bool all = !node.is_leaf &&
                     std::ranges::all_of(children_of(node), [&](u32 child) { return is_raised(all_crowded_[child]); });
    if (all) raise_flag(all_crowded_[number]);
    return all;
  }

  /// The count may lose what another thread adds at the same time.
  void count_tests(u32 leaf, u32 more) {
    const u32 tests = atomic_load(tests_[leaf]) + more;
    atomic_store(tests_[leaf], tests);
    if (tests <= most_tests_ || is_raised(all_crowded_[leaf])) return;
    raise_flag(all_crowded_[leaf]);
    raise_flag(any_crowded_);
  }

  void search_leaves(NodePair leaves) {
    std::array<BoxTree::ItemPair, largest_leaf * largest_leaf> listed;
    std::size_t count = 0;
    for_each_pair_of_children(nodes_[leaves.first], nodes_[leaves.second], [&](u32 a, u32 b) {
      listed[count++] = {a, b};
    });
    std::span<BoxTree::ItemPair> pairs(listed.data(), count);
    filter_(pairs);
    for (const auto [a, b] : pairs) try_pair(a, b);
    constexpr u32 pairs_listed_in_a_test = 8;
    const auto tests = static_cast<u32>(pairs.size() + count / pairs_listed_in_a_test + 1);
    count_tests(leaves.first, tests);
    count_tests(leaves.second, tests);
  }

  void try_pair(u32 a, u32 b) {
    if (is_raised(is_found_[a]) && is_raised(is_found_[b])) return;
    bool passes = false;
    test_(a, b, passes);
    if (!passes) return;
    raise_flag(is_found_[a]);
    raise_flag(is_found_[b]);
    if (!is_raised(any_found_)) raise_flag(any_found_);
  }

  const Array<Node>& nodes_;
  BoxTree::PairFilter filter_;
  Callback<u32, u32, bool&> test_;
  u32 most_tests_;
  Array<u8> is_found_;  ///< For each item. The next three are for each node.
  Array<u8> all_found_;
  Array<u8> all_crowded_;
  Array<u32> tests_;
  u8 any_found_ = 0;
  u8 any_crowded_ = 0;
};

BoxTree::InPairs BoxTree::search_pairs(PairFilter filter, Callback<u32, u32, bool&> test, u32 most_tests) const {
  return size_ == 0 ? InPairs() : PairSearch(*this, filter, test, most_tests).run();
}

}  // namespace meshweld
