// The exact weld in sorted order, by the classic pipeline: sort, unique, lower_bound.
#include <thrust/binary_search.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "weld/cuda/launch.cuh"
#include "weld/cuda/thrust_policy.cuh"

namespace meshweld::cuda {
namespace {

/// From this many corners on, hashing the duplicates away first costs less than sorting and searching for them.
constexpr u32 thin_out_from = 1U << 16;

template <class T>
struct RecordOf {
  Points<T> points;
  const u32* items;  ///< Null for all.
  __device__ SortRecord<T> operator()(u32 i) const { return sort_record(points, items != nullptr ? items[i] : i); }
};

template <class T, class Rest>
struct SortsWith {
  SortsBefore<T, Rest> before;
  __device__ bool operator()(const SortRecord<T>& a, const SortRecord<T>& b) const { return !before(a, b); }
};

/// Gives each of `count` vertices its place among the distinct ones.
template <class T, class Rest>
u32 sort_unique_search(const Queue& queue, const Key<T, Rest>& key, const u32* items, u32 count, u32* places,
                       u32* sources) {
  const RecordOf<T> record_of{key.points, items};
  const auto vertices = thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), record_of);
  const SortsBefore<T, Rest> before{key.rest};
  const DeviceBuffer<SortRecord<T>> buffer(queue.pool, count);
  SortRecord<T>* sorted = buffer.data();
  for_each(count, queue.stream, [=] __device__(u32 i) { sorted[i] = record_of(i); });

  const u32 found = with_thrust(queue, [&](const auto& on_gpu) {
    // 1. Sort brings equal vertices together. It is stable, so the earliest of each leads.
    thrust::stable_sort(on_gpu, sorted, sorted + count, before);
    // 2. Unique keeps that one.
    SortRecord<T>* end = thrust::unique(on_gpu, sorted, sorted + count, SortsWith<T, Rest>{before});
    // 3. Lower bound finds each vertex among those that are left.
    thrust::lower_bound(on_gpu, sorted, end, vertices, vertices + count, places, before);
    return static_cast<u32>(end - sorted);
  });

  if (sources != nullptr) for_each(found, queue.stream, [=] __device__(u32 i) { sources[i] = sorted[i].item; });
  return found;
}

}  // namespace

template <class T>
u32 sorted_weld(const Queue& queue, const Key<T>& key, u32 count, u32* remap, u32* sources) {
  const auto classic = [&](const u32* items, u32 size, u32* places) {
    return with_plainest(
        key, [&](const auto& plain) { return sort_unique_search(queue, plain, items, size, places, sources); });
  };
  if (count < thin_out_from) return classic(nullptr, count, remap);
  const DeviceBuffer<u32> firsts(queue.pool, count);
  const u32 left = hash_weld(queue, key, count, remap, firsts.data());
  const DeviceBuffer<u32> place_buffer(queue.pool, left);
  u32* places = place_buffer.data();
  const u32 found = classic(firsts.data(), left, places);
  for_each(count, queue.stream, [=] __device__(u32 i) { remap[i] = places[remap[i]]; });
  return found;
}

template u32 sorted_weld(const Queue&, const Key<float>&, u32, u32*, u32*);
template u32 sorted_weld(const Queue&, const Key<double>&, u32, u32*, u32*);

}  // namespace meshweld::cuda
