// The sweep in parallel. Walls across one axis cut the points into slabs whose tables fit the cache. Each slab settles
// what no other can affect, and the few points at the walls are swept together afterwards.
#include "weld/cpu/sweep.hpp"

#include <algorithm>
#include <type_traits>
#include <vector>

#include "weld/cpu/distribute.hpp"
#include "weld/cpu/engine.hpp"
#include "weld/cpu/sweeper.hpp"
#include "weld/cpu/walls.hpp"
#include "weld/cpu/wavefront.hpp"
#include "weld/pipeline/subspace.hpp"

namespace meshweld::cpu {
namespace {

template <class T>
std::optional<Walls> choose_walls(const Space<T>& space, u32 count, double reach) {
  constexpr u32 most_slabs = 1024;
  constexpr u32 samples_for_a_slab = 32;
  constexpr double least_width = 64;  // In tolerances. Few points of such a slab are at its walls.
  constexpr u64 blocks_for_a_slab = 2;
  const auto slabs = static_cast<u32>(std::min<u64>(count / (blocks_for_a_slab * block_size()), most_slabs));
  if (slabs < 2 || !is_finite(space.limit)) return std::nullopt;
  const CoordinateSample sample = sample_coordinates(space.points, count, slabs * samples_for_a_slab);
  std::optional<Walls> best;
  const auto merit = [](const Walls& walls) { return std::pair(walls.slabs(), walls.clearance()); };
  for (u32 axis = 0; axis < 3; ++axis) {
    Walls walls(sample, axis, samples_for_a_slab, least_width * reach);
    if (walls.slabs() > 1 && (!best || merit(walls) > merit(*best))) best = std::move(walls);
  }
  return best;
}

template <class T>
void settle_inside_slabs(const Space<T>& space, u32 count, const Walls& walls, double reach, u32* anchors,
                         Marks for_later) {
  const HostBuffer<u32> items(count);
  fault_in(items.data(), count * sizeof(u32));
  fault_in(anchors, count * sizeof(u32));
  const auto slab_of = [&walls, points = space.points](u32 item) {
    return walls.slab_of(walls.coordinate(points, item));
  };
  const std::vector<u32> starts =
      distribute(count, walls.slabs(), slab_of, [&](u32 item, u32 place) { items[place] = item; });
  const std::size_t slabs = starts.size() - 1;
  u32 largest = 0;
  for (std::size_t s = 0; s < slabs; ++s) largest = std::max(largest, starts[s + 1] - starts[s]);

  // Neighbours write to the same cache lines, so each thread starts far from the others.
  const u64 workers = std::min<u64>(thread_count(), slabs);
  const u64 run = divide_up(slabs, workers);
  std::atomic<u64> next_turn = 0;
  parallel_tasks(workers, [&](u64 /*worker*/) {
    Sweeper<T> sweeper(space, largest);
    for (u64 turn = next_turn++; turn < run * workers; turn = next_turn++) {
      report_progress(turn, run * workers);
      const auto s = static_cast<u32>(turn % workers * run + turn / workers);
      if (s >= slabs) continue;
      Slab slab{.items = &items[starts[s]], .count = starts[s + 1] - starts[s], .axis = walls.axis()};
      slab.for_later = for_later;
      // A step outwards covers the rounding of the sum.
      if (s != 0) slab.low = std::nextafter(walls.place(s - 1) + reach, slab.high);
      if (s + 1 != slabs) slab.high = std::nextafter(walls.place(s) - reach, -slab.high);
      if (sweeper.sweep(slab, anchors)) continue;
      for (u32 k = 0; k < slab.count; ++k) for_later.add(slab.items[k]);
    }
  });
}

template <class T>
void sweep_whole(const Space<T>& space, u32 count, u32* anchors) {
  const Stage stage(1);
  if (sweep_as_wavefront(space, count, anchors)) return;
  Sweeper<T>(space, count).sweep({.items = nullptr, .count = count}, anchors);
}

}  // namespace

template <class T>
bool sweep_in_slabs(const Space<T>& space, u32 count, u32* anchors) {
  if (space.span_count != 0) return false;
  const double reach = Grid::make(space.limit, 1).reach;
  const std::optional<Walls> walls = choose_walls(space, count, reach);
  if (!walls) return false;

  pipeline::Marked<Engine> left{Engine::zeroed<MarkWord>(Marks::words_for(count))};
  in_stage(0.8, [&] { settle_inside_slabs(space, count, *walls, reach, anchors, left.marks()); });
  left.count = count_marks(left.marks(), count);

  constexpr u32 least_gain = 4;  // With less, the points depend on each other, and more walls would not help.
  const auto sweep_rest = left.count < count / least_gain ? sweep<T> : sweep_whole<T>;
  if (left.count == count) {
    sweep_whole(space, count, anchors);
  } else {
    Engine engine;
    const auto items = pipeline::select(engine, left, nullptr, count);
    pipeline::cluster_subspace(engine, space, items.data(), left.count, anchors, sweep_rest);
  }
  return true;
}

template <class T>
void sweep(const Space<T>& space, u32 count, u32* anchors) {
  const Stage stage(1);
  if constexpr (std::is_same_v<T, double>) {
    if (space.span_count != 0) return sweep_features(space, count, false, anchors);
  }
  if (!sweep_in_slabs(space, count, anchors)) sweep_whole(space, count, anchors);
}

template bool sweep_in_slabs(const Space<float>&, u32, u32*);
template bool sweep_in_slabs(const Space<double>&, u32, u32*);
template void sweep(const Space<float>&, u32, u32*);
template void sweep(const Space<double>&, u32, u32*);

}  // namespace meshweld::cpu
