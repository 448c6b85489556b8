// Rule 3 in one pass, for points that each have few others near them. The anchors are the lexicographically first
// maximal independent set, and each point waits only for its earlier neighbours, as in Blelloch, Fineman and Shun,
// "Greedy sequential maximal independent set and matching are parallel on average" (2012).
//
// A thread has a budget of steps for walking and waiting. If one runs out, all give up, so none waits for ever.
#pragma once

#include "weld/cuda/kernels.hpp"
#include "weld/cuda/launch.cuh"
#include "weld/pipeline/grid.hpp"

namespace meshweld::cuda {

/// A linked list of the points of each cell, in any order. Entries count from 1, and 0 ends a list. Cells that collide
/// share a list.
template <class T>
struct CellLists {
  static constexpr u32 steps_for_a_point = 512;
  static constexpr u32 unsettled = no_index;

  Space<T> space;
  Grid grid;
  u32* heads;
  u64 head_count;
  u32* links;
  u32* anchors;
  u32* gave_up;

  __device__ void enter(u32 item) const {
    links[item] = atomic_exchange(head(grid.cell(space.points[item]), item), item + 1);
    anchors[item] = unsettled;
  }

  __device__ void settle(u32 item) const {
    u32 steps = atomic_load(*gave_up) == 0 ? 0 : steps_for_a_point;
    for (; steps < steps_for_a_point; ++steps) {
      const u32 candidate = first_possible_anchor(item, steps);
      while (candidate != item && steps < steps_for_a_point && atomic_load(anchors[candidate]) == unsettled) ++steps;
      if (steps >= steps_for_a_point) break;
      if (candidate == item || atomic_load(anchors[candidate]) == candidate)
        return atomic_store(anchors[item], candidate);
    }
    atomic_store(*gave_up, 1);
  }

 private:
  __device__ u32& head(const Cell& cell, u32 item) const {
    return heads[slot_of(hash_cell(cell, space.label(item)), head_count)];
  }

  /// The first point within the tolerance that is an anchor or may become one. It is void if the steps run out.
  __device__ u32 first_possible_anchor(u32 item, u32& steps) const {
    const Vec3<T> p = space.points[item];
    u32 first = item;
    static_cast<void>(grid.around(p, p, grid.reach).any([&](const Cell& cell) {
      for (u32 entry = head(cell, item); entry != 0; entry = links[entry - 1]) {
        if (++steps >= steps_for_a_point) return true;
        const u32 other = entry - 1;
        if (other >= first || !space.joins(item, p, other, space.points[other])) continue;
        const u32 its_anchor = atomic_load(anchors[other]);
        if (its_anchor == other || its_anchor == unsettled) first = other;
      }
      return false;
    }));
    return first;
  }
};

/// Gives each item its anchor. Returns false, with `anchors` spoiled, where points are crowded or wait in long chains.
template <class T>
bool settle_in_cell_lists(const Queue& queue, const Space<T>& space, u32 count, u32* anchors) {
  constexpr double cell_width = 8;  // Most points then need no look next door.
  const u64 head_count = 2 * u64{count};
  const DeviceBuffer<u32> heads_and_flag(queue.pool, head_count + 1);
  const DeviceBuffer<u32> links(queue.pool, count);
  check(cudaMemsetAsync(heads_and_flag.data(), 0, (head_count + 1) * sizeof(u32), queue.stream));
  const CellLists<T> lists{.space = space,
                           .grid = Grid::make(space.limit, cell_width),
                           .heads = heads_and_flag.data(),
                           .head_count = head_count,
                           .links = links.data(),
                           .anchors = anchors,
                           .gave_up = heads_and_flag.data() + head_count};
  for_each(count, queue.stream, [=] __device__(u32 item) { lists.enter(item); });
  for_each(count, queue.stream, [=] __device__(u32 item) { lists.settle(item); });
  return queue.read(lists.gave_up) == 0;
}

}  // namespace meshweld::cuda
