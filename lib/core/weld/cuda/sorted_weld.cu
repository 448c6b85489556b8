// The exact weld in sorted order, by the classic pipeline of sort, unique and lower_bound, or by hashing first.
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

/// A radix sort takes a dozen passes however few the records are. From this many on, it beats the merge sort.
constexpr u32 radix_sort_from = 1U << 21;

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

void radix_sort(const Queue& queue, DeviceBuffer<SortRecord<float>>& records, u32 count) {
  DeviceBuffer<SortRecord<float>> spare(queue.pool, count);
  cub::DoubleBuffer<SortRecord<float>> pair(records.data(), spare.data());
  std::size_t bytes = 0;
  check(cub::DeviceRadixSort::SortKeys(nullptr, bytes, pair, count, PositionDigits{}, queue.stream));
  const DeviceBuffer<std::byte> scratch(queue.pool, bytes);
  check(cub::DeviceRadixSort::SortKeys(scratch.data(), bytes, pair, count, PositionDigits{}, queue.stream));
  if (pair.Current() != records.data()) records = std::move(spare);
}

/// The records of some items, or of all if there is no list, in order. Equal ones stay in the order of the list.
template <class T, class Rest>
DeviceBuffer<SortRecord<T>> sorted_records(const Queue& queue, const Key<T, Rest>& key, const u32* items, u32 count) {
  DeviceBuffer<SortRecord<T>> buffer(queue.pool, count);
  SortRecord<T>* records = buffer.data();
  const Points<T> points = key.points;
  for_each(count, queue.stream,
           [=] __device__(u32 i) { records[i] = sort_record(points, pipeline::row_of(items, i)); });
  if constexpr (std::is_same_v<Key<T, Rest>, Key<float, NoStreams>>) {  // Other keys have too many digits.
    if (count >= radix_sort_from) {
      radix_sort(queue, buffer, count);
      return buffer;
    }
  }
  const SortsBefore<T, Rest> before{key.rest};
  with_thrust(queue, [&](const auto& on_gpu) { thrust::stable_sort(on_gpu, records, records + count, before); });
  return buffer;
}

template <class T, class Rest>
u32 sort_unique_search(const Queue& queue, const Key<T, Rest>& key, u32 count, u32* remap, u32* sources) {
  // 1. Sort brings equal vertices together. It is stable, so the earliest of each leads.
  const DeviceBuffer<SortRecord<T>> buffer = sorted_records(queue, key, nullptr, count);
  SortRecord<T>* sorted = buffer.data();
  const SortsBefore<T, Rest> before{key.rest};

  // 2. Unique keeps that one, whose place is then known.
  const u32 found = with_thrust(queue, [&](const auto& on_gpu) {
    return static_cast<u32>(thrust::unique(on_gpu, sorted, sorted + count, SortsWith<T, Rest>{before}) - sorted);
  });
  check(cudaMemsetAsync(remap, 0xFF, count * sizeof(u32), queue.stream));
  for_each(found, queue.stream, [=] __device__(u32 place) {
    remap[sorted[place].item] = place;
    if (sources != nullptr) sources[place] = sorted[place].item;
  });

  // 3. Lower bound finds each of the others among those that are left.
  if (found == count) return found;
  const Points<T> points = key.points;
  for_each(count, queue.stream, [=] __device__(u32 item) {
    if (remap[item] != no_index) return;
    const SortRecord<T> record = sort_record(points, item);
    remap[item] = static_cast<u32>(thrust::lower_bound(thrust::seq, sorted, sorted + found, record, before) - sorted);
  });
  return found;
}

/// Turns the result of a weld in input order into that in sorted order.
template <class T, class Rest>
void sort_welded(const Queue& queue, const Key<T, Rest>& key, const u32* firsts, u32 found, u32 count, u32* remap,
                 u32* sources) {
  const DeviceBuffer<SortRecord<T>> records = sorted_records(queue, key, firsts, found);
  const DeviceBuffer<u32> buffer(queue.pool, found);
  const SortRecord<T>* sorted = records.data();
  u32* places = buffer.data();
  for_each(found, queue.stream, [=] __device__(u32 place) {
    places[remap[sorted[place].item]] = place;
    if (sources != nullptr) sources[place] = sorted[place].item;
  });
  for_each(count, queue.stream, [=] __device__(u32 item) { remap[item] = places[remap[item]]; });
}

}  // namespace

template <class T>
u32 sorted_weld(const Queue& queue, const Key<T>& key, u32 count, u32* remap, u32* sources) {
  const NvtxRange range("sorted weld");
  Engine engine{queue};
  if (pipeline::are_mostly_distinct(engine, key, count))
    return with_plainest(key,
                         [&](const auto& plain) { return sort_unique_search(queue, plain, count, remap, sources); });

  // Hashing duplicates away costs less than sorting them and searching for them.
  const DeviceBuffer<u32> firsts(queue.pool, count);
  const u32 found = hash_weld(queue, key, count, remap, firsts.data());
  with_plainest(key,
                [&](const auto& plain) { sort_welded(queue, plain, firsts.data(), found, count, remap, sources); });
  return found;
}

template u32 sorted_weld(const Queue&, const Key<float>&, u32, u32*, u32*);
template u32 sorted_weld(const Queue&, const Key<double>&, u32, u32*, u32*);

}  // namespace meshweld::cuda
