// The exact weld in input order. Random access to device memory is the cost, so every step tries to spare one:
//
//   - Each tile merges its own duplicates in shared memory, and only its leaders go to the table.
//   - The table is visited once. A leader that is displaced later leaves a forwarding index, and numbers come from
//     marks that fit the L2 cache.
//   - When a sample shows that duplicates lie far apart, comparing with the leader's position would be a second random
//     access, so a table whose slots hold the position goes in front.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/device/device_scan.cuh>

#include "weld/cuda/hash_tables.cuh"
#include "weld/cuda/hash_tile.cuh"
#include "weld/cuda/kernels.hpp"
#include "weld/cuda/launch.cuh"

namespace meshweld::cuda {
namespace {

__global__ void count_far_pairs(PlainKey key, u32 count, HashTables tables) {
  const auto samples = static_cast<u32>(tables.sample.size / slots_per_sample);
  const auto k = static_cast<u32>(thread_number());
  if (k >= samples) return;
  const u32 item = k * (count / samples) + Hasher().add(k).finish() % (count / samples);
  const auto p = key.position(item);
  u64 slot = 0;
  const Claim claim = tables.sample.claim(
      key.hash(item, p), item, [&](u32 o) { return key.equal(item, p, o); }, slot);
  const u32 gap = claim.displaced != no_index ? claim.displaced - item : item - claim.first;
  if (gap > cached_corners / 4) atomicAdd(tables.far_pairs, 1);
}

constexpr u32 slots_cleared_by_a_thread = 64;

__global__ void clear_positions(HashTables tables) {
  if (!tables.use_positions()) return;
  const u64 slots = tables.positions.size + PositionTable::probes;
  for (u64 s = thread_number(); s < slots; s += u64{gridDim.x} * block_threads) tables.positions.slots[s] = {};
}

/// The blocks that a multiprocessor has to have registers for. Asking for more costs time, except that doubles alone
/// would miss a fifth block by three registers.
template <class K>
constexpr u32 resident_blocks = std::is_same_v<K, Key<double, NoStreams>> ? 5 : 4;

/// Leaves each item's leader so far in `remap`.
template <class K>
__global__ void __launch_bounds__(block_threads, resident_blocks<K>)
    enter_tiles(K key, u32 count, HashTables tables, u32* remap) {
  __shared__ typename Tile<K>::SharedMemory shared;
  Tile<K> tile(shared, key, count);
  tile.load();
  __syncthreads();
  tile.merge_inside();
  __syncthreads();
  tile.list_leaders();
  __syncthreads();
  tile.enter_leaders(tables);
  __syncthreads();
  tile.store_firsts(tables.leaders.marks, remap);
}

__global__ void __launch_bounds__(block_threads) renumber_tiles(Leaders leaders, u32 count, u32* remap, u32* sources) {
  const u64 base = u64{blockIdx.x} * tile_size + threadIdx.x;
  u32 firsts[per_thread];
#pragma unroll
  for (u32 k = 0; k < per_thread; ++k)
    firsts[k] = base + k * block_threads < count ? __ldcs(&remap[base + k * block_threads]) : 0;

#pragma unroll
  for (u32 k = 0; k < per_thread; ++k) {
    const u64 item = base + k * block_threads;
    if (item < count) leaders.renumber(static_cast<u32>(item), firsts[k], remap, sources);
  }
}

struct BitsOfWord {
  const MarkWord* words;
  __device__ u32 operator()(u32 w) const { return count_bits(words[w].bits); }
};

struct StoreBefore {
  MarkWord* words;
  u32 last;
  u32* total;
  __device__ void operator()(std::ptrdiff_t w, u32 before) const {
    words[w].before = before;
    if (w == last) *total = before + count_bits(words[w].bits);
  }
};

}  // namespace

void check_kernels_fit() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, renumber_tiles));
}

// A bound on CUB's need, of a few bytes for each tile of hundreds of words, that holds without asking a device.
u64 count_marks_scratch(u64 items) { return 4096 + items / 256; }

void count_marks(Marks marks, u64 items, u32* total, void* scratch, cudaStream_t stream) {
  const auto words = static_cast<u32>(Marks::words_for(items));
  std::size_t bytes = count_marks_scratch(items);
  check(cub::DeviceScan::ExclusiveSum(
      scratch, bytes, thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), BitsOfWord{marks.words}),
      thrust::make_tabulate_output_iterator(StoreBefore{marks.words, words - 1, total}), words, stream));
}

u64 hash_weld_scratch(u64 count) { return ScratchLayout(count).bytes(); }

template <class T>
void hash_weld(const Key<T>& key, u32 count, u32* remap, u32* sources, u32* found, void* scratch, cudaStream_t stream) {
  const ScratchLayout layout(count);
  const HashTables tables = layout.tables_in(scratch);
  const u64 tile_threads = divide_up(count, tile_size) * block_threads;
  check(cudaMemsetAsync(scratch, 0, layout.cleared_bytes(), stream));
  with_plainest(key, [&]<class K>(const K& plain) {
    if constexpr (std::is_same_v<K, PlainKey>) {
      launch(count_far_pairs, tables.sample.size / slots_per_sample, stream, plain, count, tables);
      launch(clear_positions, tables.positions.size / slots_cleared_by_a_thread, stream, tables);
    }
    launch(enter_tiles<K>, tile_threads, stream, plain, count, tables, remap);
  });
  count_marks(tables.leaders.marks, count, found, tables.scan_scratch, stream);
  launch(renumber_tiles, tile_threads, stream, tables.leaders, count, remap, sources);
}

template void hash_weld(const Key<float>&, u32, u32*, u32*, u32*, void*, cudaStream_t);
template void hash_weld(const Key<double>&, u32, u32*, u32*, u32*, void*, cudaStream_t);

}  // namespace meshweld::cuda
