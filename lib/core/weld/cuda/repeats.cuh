// The steps of base/repeats.hpp on the GPU.
#pragma once

#include "base/repeats.hpp"
#include "weld/cuda/kernels.hpp"
#include "weld/cuda/launch.cuh"

namespace meshweld::cuda {

inline constexpr u32 bucket_threads = 1024;
inline constexpr u32 hashed_by_a_thread = 4;

/// A block reserves places for the first hash of all its items at once, and for any further hash one by one.
template <class Hashes>
__global__ void __launch_bounds__(bucket_threads) fill_buckets(u32 count, Hashes hashes, HashBuckets buckets) {
  __shared__ u32 places[HashBuckets::most_buckets];
  const u64 first = u64{blockIdx.x} * bucket_threads * hashed_by_a_thread + threadIdx.x;
  for (u32 bucket = threadIdx.x; bucket < buckets.count; bucket += bucket_threads) places[bucket] = 0;
  __syncthreads();
  u64 first_hashes[hashed_by_a_thread];
#pragma unroll
  for (u32 k = 0; k < hashed_by_a_thread; ++k) {
    const u64 item = first + k * bucket_threads;
    if (item >= count) continue;
    bool is_first = true;
    hashes.for_each(static_cast<u32>(item), [&](u64 hash) {
      if (is_first) {
        first_hashes[k] = hash;
      } else {
        buckets.store(buckets.reserve(buckets.bucket_of(hash), 1), hash, static_cast<u32>(item));
      }
      is_first = false;
    });
    atomicAdd(&places[buckets.bucket_of(first_hashes[k])], 1);
  }
  __syncthreads();
  for (u32 bucket = threadIdx.x; bucket < buckets.count; bucket += bucket_threads)
    places[bucket] = buckets.reserve(bucket, places[bucket]);
  __syncthreads();
#pragma unroll
  for (u32 k = 0; k < hashed_by_a_thread; ++k) {
    const u64 item = first + k * bucket_threads;
    if (item < count)
      buckets.store(atomicAdd(&places[buckets.bucket_of(first_hashes[k])], 1), first_hashes[k], static_cast<u32>(item));
  }
}

void filter_buckets(const HashBuckets& buckets, cudaStream_t stream);

template <class Hashes>
void mark_repeated_hashes(const Queue& queue, u32 count, const Hashes& hashes, u64 expected, Marks repeated) {
  const NvtxRange range("find suspects");
  HashBuckets buckets = HashBuckets::for_hashes(expected);
  const DeviceBuffer<u64> sizes(queue.pool, buckets.count);
  const DeviceBuffer<HashRecord> records(queue.pool, buckets.room());
  buckets.sizes = sizes.data();
  buckets.records = records.data();
  buckets.repeated = repeated;
  check(cudaMemsetAsync(buckets.sizes, 0, buckets.count * sizeof(u64), queue.stream));
  launch_blocks(fill_buckets<Hashes>, divide_up(count, hashed_by_a_thread * bucket_threads), bucket_threads,
                queue.stream, count, hashes, buckets);
  filter_buckets(buckets, queue.stream);
}

}  // namespace meshweld::cuda
