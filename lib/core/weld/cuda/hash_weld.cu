// The exact weld in input order. Random access to device memory is the cost, so every step tries to spare one:
//
//   - Each tile merges its own duplicates in shared memory, and only its leaders go to the table.
//   - Tiles are taken in an order in which few leaders are displaced.
//   - The table is visited once. A leader that is displaced later leaves a forwarding index, and numbers come from
//     marks that fit the L2 cache.
//   - When a sample shows that duplicates lie close together in the input, neighbours in space get neighbouring slots.
//   - When it shows that duplicates lie far apart, comparing with the leader's position would be a second random
//     access, so a table whose slots hold the position goes in front.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/tabulate_output_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <cub/block/block_scan.cuh>
#include <cub/device/device_scan.cuh>

#include "weld/cuda/hash_tables.cuh"
#include "weld/cuda/hash_tile.cuh"
#include "weld/cuda/kernels.hpp"
#include "weld/cuda/launch.cuh"

namespace meshweld::cuda {
namespace {

template <class K>
__global__ void take_sample(K key, u32 count, HashTables tables) {
  const auto samples = static_cast<u32>(tables.sample.size / slots_per_sample);
  const auto k = static_cast<u32>(thread_number());
  if (k >= samples) return;
  const u32 item = k * (count / samples) + Hasher().add(k).finish() % (count / samples - 1);
  const auto p = key.position(item);
  u64 slot = 0;
  const Claim claim = tables.sample.claim(
      key.hash(item, p), item, [&](u32 o) { return key.equal(item, p, o); }, slot);
  const u32 gap = claim.displaced != no_index ? claim.displaced - item : item - claim.first;
  if (gap != 0) atomicAdd(&tables.findings->pairs, 1);
  if (gap > cached_corners / 4) atomicAdd(&tables.findings->far_pairs, 1);

  constexpr u32 samples_for_a_step = 64;
  if (k % samples_for_a_step != 0) return;
  const float step = length(vec3_cast<float>(key.points[item + 1] - key.points[item]));
  if (step == 0 || !is_finite(step)) return;
  atomicAdd(&tables.findings->steps, 1);
  atomicAdd(&tables.findings->step_exponents, ilogbf(step));
}

/// Near slots crowd a table that distinct vertices will fill anyway, and gain nothing where duplicates are scattered.
__global__ void choose_cells(HashTables tables) {
  constexpr u32 pairs_of_a_soup = 24;
  SampleFindings& findings = *tables.findings;
  if (thread_number() != 0 || findings.pairs < pairs_of_a_soup || tables.are_duplicates_far() || findings.steps == 0)
    return;
  const float usual_step =
      exp2f(0.5F + static_cast<float>(findings.step_exponents) / static_cast<float>(findings.steps));
  findings.cells_per_unit = 1 / (NearSlots::steps_across_a_cell * usual_step);
}

constexpr u32 slots_cleared_by_a_thread = 64;

__global__ void clear_positions(HashTables tables) {
  if (!tables.are_duplicates_far()) return;
  const u64 slots = tables.positions.size + PositionTable::probes;
  for (u64 s = thread_number(); s < slots; s += u64{gridDim.x} * block_threads) tables.positions.slots[s] = {};
}

/// Few enough for a multiprocessor to hold all the threads that it can, or three quarters with a wider key.
template <class K>
constexpr u32 most_registers = std::is_same_v<K, PlainKey> ? 32 : 40;

/// Leaves each item's leader so far in `remap`.
template <class K>
__global__ void __maxnreg__(most_registers<K>) enter_tiles(K key, u32 count, HashTables tables, u32* remap) {
  __shared__ typename Tile<K>::SharedMemory shared;
  const u64 first_item = first_item_of_tile(tables);
  if (first_item >= count) return;
  Tile<K> tile(shared, key, static_cast<u32>(first_item), count);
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

constexpr u32 renumbered_by_a_thread = 4;

__global__ void __launch_bounds__(block_threads) renumber(Leaders leaders, u32 count, u32* remap, u32* sources) {
  const u64 base = u64{blockIdx.x} * block_threads * renumbered_by_a_thread + threadIdx.x;
  u32 firsts[renumbered_by_a_thread];
#pragma unroll
  for (u32 k = 0; k < renumbered_by_a_thread; ++k)
    firsts[k] = base + k * block_threads < count ? __ldcs(&remap[base + k * block_threads]) : 0;

#pragma unroll
  for (u32 k = 0; k < renumbered_by_a_thread; ++k) {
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

constexpr u32 counting_threads = 1024;
constexpr u32 counted_by_a_thread = 4;

/// For few marks, where the two launches of a scan of the device would cost more than the work.
__global__ void __launch_bounds__(counting_threads) count_in_one_block(BitsOfWord bits_of, StoreBefore store_before) {
  using Scan = cub::BlockScan<u32, counting_threads>;
  __shared__ Scan::TempStorage storage;
  const u32 first = threadIdx.x * counted_by_a_thread;
  u32 counts[counted_by_a_thread];
  for (u32 k = 0; k < counted_by_a_thread; ++k) counts[k] = first + k <= store_before.last ? bits_of(first + k) : 0;
  Scan(storage).ExclusiveSum(counts, counts);
  for (u32 k = 0; k < counted_by_a_thread; ++k) {
    if (first + k <= store_before.last) store_before(first + k, counts[k]);
  }
}

}  // namespace

void check_kernels_fit() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, renumber));
}

// A bound on CUB's need, of a few bytes for each tile of hundreds of words, that holds without asking a device.
u64 count_marks_scratch(u64 items) { return 4096 + items / 256; }

void count_marks(Marks marks, u64 items, u32* total, void* scratch, cudaStream_t stream) {
  const auto words = static_cast<u32>(Marks::words_for(items));
  const BitsOfWord bits_of{marks.words};
  const StoreBefore store_before{marks.words, words - 1, total};
  if (words != 0 && words <= counting_threads * counted_by_a_thread)
    return launch_blocks(count_in_one_block, 1, counting_threads, stream, bits_of, store_before);
  std::size_t bytes = count_marks_scratch(items);
  check(cub::DeviceScan::ExclusiveSum(scratch, bytes,
                                      thrust::make_transform_iterator(thrust::counting_iterator<u32>(0), bits_of),
                                      thrust::make_tabulate_output_iterator(store_before), words, stream));
}

u64 hash_weld_scratch(u64 count) { return ScratchLayout(count).bytes(); }

template <class T>
void hash_weld(const Key<T>& key, u32 count, u32* remap, u32* sources, u32* found, void* scratch, cudaStream_t stream) {
  const NvtxRange range("hash weld");
  const ScratchLayout layout(count);
  const HashTables tables = layout.tables_in(scratch);
  check(cudaMemsetAsync(scratch, 0, layout.cleared_bytes(), stream));
  with_plainest(key, [&]<class K>(const K& plain) {
    if (tables.sample.size != 0) {
      launch(take_sample<K>, tables.sample.size / slots_per_sample, stream, plain, count, tables);
      launch(choose_cells, 1, stream, tables);
    }
    if constexpr (std::is_same_v<K, PlainKey>) {
      launch(clear_positions, tables.positions.size / slots_cleared_by_a_thread, stream, tables);
    }
    launch_blocks(enter_tiles<K>, tile_blocks_for(count), tile_threads, stream, plain, count, tables, remap);
  });
  count_marks(tables.leaders.marks, count, found, tables.scan_scratch, stream);
  launch(renumber, divide_up(count, renumbered_by_a_thread), stream, tables.leaders, count, remap, sources);
}

template void hash_weld(const Key<float>&, u32, u32*, u32*, u32*, void*, cudaStream_t);
template void hash_weld(const Key<double>&, u32, u32*, u32*, u32*, void*, cudaStream_t);

}  // namespace meshweld::cuda
