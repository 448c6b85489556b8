// The weld on the GPU, and the primitives that come from CUB.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>

#include "weld/cuda/engine.cuh"
#include "weld/pipeline/weld.hpp"

namespace meshweld::cuda {

namespace {

__global__ void __launch_bounds__(bucket_threads) filter_bucket(HashBuckets buckets) {
  __shared__ RepeatFilter filter;
  filter.mark_bucket(buckets, blockIdx.x, {threadIdx.x, blockDim.x});
}

}  // namespace

void filter_buckets(const HashBuckets& buckets, cudaStream_t stream) {
  launch_blocks(filter_bucket, buckets.count, bucket_threads, stream, buckets);
}

void Engine::sort_by_key(u64* keys, u32* items, u32 count) const {
  const NvtxRange range("sort");
  const auto spare_keys = allocate<u64>(count);
  const auto spare_items = allocate<u32>(count);
  cub::DoubleBuffer<u64> key_pair(keys, spare_keys.data());
  cub::DoubleBuffer<u32> item_pair(items, spare_items.data());
  std::size_t bytes = 0;
  check(cub::DeviceRadixSort::SortPairs(nullptr, bytes, key_pair, item_pair, count, 0, 64, queue.stream));
  const auto scratch = allocate<std::byte>(bytes);
  check(cub::DeviceRadixSort::SortPairs(scratch.data(), bytes, key_pair, item_pair, count, 0, 64, queue.stream));
  if (key_pair.Current() != keys) copy(keys, key_pair.Current(), count);
  if (item_pair.Current() != items) copy(items, item_pair.Current(), count);
}

u64 Engine::prefix_sums(u64* numbers, u32 count) const {
  const u32 with_total = count + 1;
  check(cudaMemsetAsync(numbers + count, 0, sizeof(u64), queue.stream));
  std::size_t bytes = 0;
  check(cub::DeviceScan::ExclusiveSum(nullptr, bytes, numbers, numbers, with_total, queue.stream));
  const auto scratch = allocate<std::byte>(bytes);
  check(cub::DeviceScan::ExclusiveSum(scratch.data(), bytes, numbers, numbers, with_total, queue.stream));
  return queue.read(numbers + count);
}

u32 run_weld(const Queue& queue, const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) {
  Engine engine{queue};
  return pipeline::weld(engine, vertices, out, options);
}

}  // namespace meshweld::cuda
