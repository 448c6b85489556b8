// The exact weld in sorted order, by the classic pipeline: sort, unique, lower_bound.
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
#include <thrust/unique.h>
#include <cub/device/device_radix_sort.cuh>

#include "weld/cuda/engine.cuh"
#include "weld/cuda/thrust_policy.cuh"
#include "weld/pipeline/suspects.hpp"

namespace meshweld::cuda {
namespace {

/// From this many corners on, hashing the duplicates away first costs less than sorting and searching for them.
constexpr u32 thin_out_from = 1U << 16;

template <class T>
struct RecordOf {
  Points<T> points;
  const u32* items;  ///< Null for all.
  __device__ SortRecord<T> operator()(u32 i) const { return sort_record(points, pipeline::row_of(items, i)); }
};

template <class T, class Rest>
struct SortsWith {
  SortsBefore<T, Rest> before;
  __device__ bool operator()(const SortRecord<T>& a, const SortRecord<T>& b) const { return !before(a, b); }
};

struct PositionDigits {
  __host__ __device__ ::cuda::std::tuple<u32&, u32&, u32&> operator()(SortRecord<float>& record) const {
    return {record.x, record.y, record.z};
  }
};

template <class T, class Rest>
void stable_sort(const Queue& queue, DeviceBuffer<SortRecord<T>>& records, u32 count, SortsBefore<T, Rest> before) {
  with_thrust(queue,
              [&](const auto& on_gpu) { thrust::stable_sort(on_gpu, records.data(), records.data() + count, before); });
}

/// Three floats are few enough digits for a radix sort to beat the merge sort.
void stable_sort(const Queue& queue, DeviceBuffer<SortRecord<float>>& records, u32 count,
                 SortsBefore<float, NoStreams> /*before*/) {
  DeviceBuffer<SortRecord<float>> spare(queue.pool, count);
  cub::DoubleBuffer<SortRecord<float>> pair(records.data(), spare.data());
  std::size_t bytes = 0;
  check(cub::DeviceRadixSort::SortKeys(nullptr, bytes, pair, count, PositionDigits{}, queue.stream));
  const DeviceBuffer<std::byte> scratch(queue.pool, bytes);
  check(cub::DeviceRadixSort::SortKeys(scratch.data(), bytes, pair, count, PositionDigits{}, queue.stream));
  if (pair.Current() != records.data()) records = std::move(spare);
}

/// Gives each of `count` vertices its place among the distinct ones. If they are listed, `listed_at` inverts the list.
template <class T, class Rest>
u32 sort_unique_search(const Queue& queue, const Key<T, Rest>& key, const u32* items, const u32* listed_at, u32 count,
                       u32* places, u32* sources) {
  const RecordOf<T> record_of{key.points, items};
  const SortsBefore<T, Rest> before{key.rest};
  DeviceBuffer<SortRecord<T>> buffer(queue.pool, count);
  SortRecord<T>* unsorted = buffer.data();
  for_each(count, queue.stream, [=] __device__(u32 i) {
    unsorted[i] = record_of(i);
    places[i] = no_index;
  });

  // 1. Sort brings equal vertices together. It is stable, so the earliest of each leads.
  stable_sort(queue, buffer, count, before);
  SortRecord<T>* sorted = buffer.data();

  // 2. Unique keeps that one, whose place is then known.
  const u32 found = with_thrust(queue, [&](const auto& on_gpu) {
    return static_cast<u32>(thrust::unique(on_gpu, sorted, sorted + count, SortsWith<T, Rest>{before}) - sorted);
  });
  for_each(found, queue.stream, [=] __device__(u32 place) {
    const u32 item = sorted[place].item;
    places[pipeline::row_of(listed_at, item)] = place;
    if (sources != nullptr) sources[place] = item;
  });

  // 3. Lower bound finds each of the others among those that are left.
  if (found == count) return found;
  for_each(count, queue.stream, [=] __device__(u32 i) {
    if (places[i] != no_index) return;
    places[i] =
        static_cast<u32>(thrust::lower_bound(thrust::seq, sorted, sorted + found, record_of(i), before) - sorted);
  });
  return found;
}

}  // namespace

template <class T>
u32 sorted_weld(const Queue& queue, const Key<T>& key, u32 count, u32* remap, u32* sources) {
  const NvtxRange range("sorted weld");
  const auto classic = [&](const u32* items, const u32* listed_at, u32 size, u32* places) {
    return with_plainest(key, [&](const auto& plain) {
      return sort_unique_search(queue, plain, items, listed_at, size, places, sources);
    });
  };
  Engine engine{queue};
  if (count < thin_out_from || pipeline::are_mostly_distinct(engine, key, count))
    return classic(nullptr, nullptr, count, remap);
  const DeviceBuffer<u32> firsts(queue.pool, count);
  const u32 left = hash_weld(queue, key, count, remap, firsts.data());
  const DeviceBuffer<u32> places(queue.pool, left);
  const u32 found = classic(firsts.data(), remap, left, places.data());
  pipeline::look_up(engine, places.data(), remap, count, remap);
  return found;
}

template u32 sorted_weld(const Queue&, const Key<float>&, u32, u32*, u32*);
template u32 sorted_weld(const Queue&, const Key<double>&, u32, u32*, u32*);

}  // namespace meshweld::cuda
