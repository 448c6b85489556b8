// Each thread sweeps one slab, with a halo of its neighbours' points. At such a point it waits until the neighbour has
// settled it. The lowest unsettled point never waits, and where the input runs across the slabs, row after row, they
// work like a pipeline.
#include "weld/cpu/wavefront.hpp"

#include <deque>
#include <mutex>
#include <thread>

#include "platform/parallel.hpp"
#include "weld/cpu/sweeper.hpp"
#include "weld/cpu/walls.hpp"

namespace meshweld::cpu {
namespace {

/// How often a sample runs through its whole range.
double count_crossings(const std::vector<double>& coordinates) {
  double way = 0;
  for (std::size_t k = 1; k < coordinates.size(); ++k) way += std::abs(coordinates[k] - coordinates[k - 1]);
  if (way == 0) return 0;
  const auto [low, high] = std::ranges::minmax(coordinates);
  return way / (high - low);
}

template <class T>
std::optional<Walls> choose_lanes(const Space<T>& space, u32 count, double reach) {
  constexpr u32 samples_for_a_lane = 256;
  constexpr double least_width = 8;  // In tolerances.
  constexpr u64 blocks_for_a_lane = 2;
  const u64 most_lanes = count / (blocks_for_a_lane * block_size());
  if (most_lanes < 2 || thread_count() < 2) return std::nullopt;
  const auto lanes = static_cast<u32>(std::min<u64>(most_lanes, thread_count()));
  const CoordinateSample sample = sample_coordinates(space.points, count, lanes * samples_for_a_lane);

  std::optional<Walls> best;
  double best_gain = 1;
  for (u32 axis = 0; axis < 3; ++axis) {
    Walls walls(sample, axis, samples_for_a_lane, least_width * reach);
    const double gain = std::min<double>(walls.slabs(), count_crossings(sample[axis]) / 2);
    if (gain <= best_gain) continue;
    best_gain = gain;
    best = std::move(walls);
  }
  return best;
}

/// For each lane its own points and its halo, in input order.
template <class T>
std::vector<std::vector<u32>> list_lanes(const Points<T>& points, u32 count, const Walls& walls, double reach) {
  const auto list_block = [&](u64 begin, u64 end) {
    std::vector<std::vector<u32>> lists(walls.slabs());
    for (auto item = static_cast<u32>(begin); item < end; ++item) {
      const double x = walls.coordinate(points, item);
      const u32 last = walls.slab_of(x + reach);
      for (u32 lane = walls.slab_of(x - reach); lane <= last; ++lane) lists[lane].push_back(item);
    }
    return lists;
  };
  const auto blocks = map_blocks(count, list_block);
  std::vector<std::vector<u32>> lanes(walls.slabs());
  parallel_tasks(lanes.size(), [&](u64 lane) {
    for (const auto& lists : blocks) lanes[lane].insert(lanes[lane].end(), lists[lane].begin(), lists[lane].end());
  });
  return lanes;
}

template <class T>
class Lane {
 public:
  Lane(const Space<T>& space, const Walls& walls, u32 number, std::vector<u32> items)
      : points_(space.points), walls_(walls), number_(number), items_(std::move(items)), sweeper_(space, size()) {
    sweeper_.start({.items = items_.data(), .count = size()});
  }

  [[nodiscard]] u32 size() const { return static_cast<u32>(items_.size()); }

  /// Goes on for a batch at most, unless another thread is doing so. Returns how many points it passed.
  u32 advance(u32* anchors) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock.owns_lock()) return 0;
    sweeper_.adapt(done_);
    const u32 begin = done_;
    const u32 end = begin + std::min(batch, size() - begin);
    while (done_ < end && pass(items_[done_], anchors)) ++done_;
    return done_ - begin;
  }

 private:
  static constexpr u32 batch = 1024;

  bool pass(u32 item, u32* anchors) {
    if (walls_.slab_of(walls_.coordinate(points_, item)) == number_) {
      atomic_store(anchors[item], sweeper_.settle(item));
      return true;
    }
    const u32 anchor = atomic_load(anchors[item]);
    if (anchor == item) sweeper_.add_foreign_anchor(item);
    return anchor != no_index;
  }

  Points<T> points_;
  const Walls& walls_;
  u32 number_;
  std::vector<u32> items_;
  Sweeper<T> sweeper_;
  std::mutex mutex_;
  u32 done_ = 0;
};

/// A thread stays with its own lane. Only after a long wait does it help the others, whose threads may never start.
template <class T>
void run_lanes(std::deque<Lane<T>>& lanes, u32* anchors) {
  constexpr u32 patience = 256;
  u64 total = 0;
  for (const Lane<T>& lane : lanes) total += lane.size();
  std::atomic<u64> done = 0;
  std::atomic<bool> has_failed = false;
  const auto work = [&](u64 own) {
    u32 waits = 0;
    while (done != total && !has_failed) {
      report_progress(done, total);
      u64 passed = lanes[own].advance(anchors);
      waits = passed != 0 ? 0 : std::min(waits + 1, patience);
      for (std::size_t k = 1; waits == patience && k < lanes.size(); ++k)
        passed += lanes[(own + k) % lanes.size()].advance(anchors);
      if (passed != 0) done += passed;
      if (passed == 0 && waits == patience) std::this_thread::yield();
    }
  };
  parallel_tasks(lanes.size(), [&](u64 own) {
    try {
      work(own);
    } catch (...) {
      has_failed = true;
      throw;
    }
  });
}

}  // namespace

template <class T>
bool sweep_as_wavefront(const Space<T>& space, u32 count, u32* anchors) {
  if (!is_finite(space.limit)) return false;
  const double reach = Grid::make(space.limit, 1).reach;
  const std::optional<Walls> walls = choose_lanes(space, count, reach);
  if (!walls) return false;

  std::vector<std::vector<u32>> lists = list_lanes(space.points, count, *walls, reach);
  std::deque<Lane<T>> lanes;
  for (u32 lane = 0; lane < walls->slabs(); ++lane) lanes.emplace_back(space, *walls, lane, std::move(lists[lane]));
  parallel_for(count, [=](u64 item) { anchors[item] = no_index; });
  run_lanes(lanes, anchors);
  return true;
}

template bool sweep_as_wavefront(const Space<float>&, u32, u32*);
template bool sweep_as_wavefront(const Space<double>&, u32, u32*);

}  // namespace meshweld::cpu
