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

#include <cmath>

#include "base/table.hpp"
#include "weld/cuda/kernels.hpp"
#include "weld/cuda/launch.cuh"

namespace meshweld::cuda {
namespace {

constexpr u32 per_thread = 4;
constexpr u32 tile_size = block_threads * per_thread;

/// Below this many corners the positions stay in cache, and duplicates nearer than a quarter of it are cheap too.
constexpr u32 cached_corners = 1U << 22;
/// A sample of 8 sqrt(n) corners holds about 32 pairs for each further copy of the average vertex.
constexpr u32 far_pairs_wanted = 40;

/// Slots of an inverted index and an inverted float position, so that zero means "not written yet" in every word.
/// A key that finds no room near its home goes to the index table, as all its duplicates will.
struct PositionTable {
  static constexpr u32 probes = 6;
  uint4* slots;
  u64 size;  ///< With `probes` more slots behind it.

  template <class Equals>
  __device__ bool claim(u32 hash, u32 item, const Vec3<u32>& p, Equals equals, Claim& claim) const {
    uint4* slot = slots + (slot_of(hash, size) & ~u64{1});
    for (u32 probe = 0; probe < probes; ++probe, ++slot) {
      uint4 seen = __ldcg(slot);
      if (seen.x == 0) seen.x = atomic_replace(slot->x, 0, ~item);
      if (seen.x == 0) {
        __stcg(&slot->y, ~p.x);
        __stcg(reinterpret_cast<uint2*>(&slot->z), make_uint2(~p.y, ~p.z));
        claim = {item};
        return true;
      }
      const bool written = seen.y != 0 && seen.z != 0 && seen.w != 0;
      if (written ? p == Vec3<u32>{~seen.y, ~seen.z, ~seen.w} : equals(~seen.x)) {
        claim = contest(slot->x, seen.x, ~item, no_index);
        return true;
      }
    }
    return false;
  }
};

/// The scratch memory. Its first `zeroed_bytes` are cleared for every weld, the position table only if it is used.
struct Tables {
  u32* far_pairs;
  IndexTable sample;
  IndexTable indices;
  Leaders leaders;
  PositionTable positions;
  void* scan_scratch;
  u64 overflow_size;
  u64 zeroed_bytes;
  u64 bytes = 0;

  Tables(u64 count, void* scratch) {
    const auto take = [&](u64 size) {
      return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(scratch) +
                                     std::exchange(bytes, bytes + divide_up(size, 256) * 256));
    };
    const auto index_table = [&](u64 size) {
      return IndexTable{static_cast<u32*>(take(4 * size)), size, IndexTable::mask_for(static_cast<u32>(count))};
    };
    const bool large = count >= cached_corners;
    far_pairs = static_cast<u32*>(take(4));
    sample = index_table(large ? 32 * static_cast<u64>(std::sqrt(static_cast<double>(count))) : 0);
    leaders.marks.words = static_cast<MarkWord*>(take(Marks::words_for(count) * sizeof(MarkWord)));
    indices = index_table(2 * (count * 3 / 4 + 1));
    zeroed_bytes = bytes;
    // Behind a position table the index table gets few keys, and lends it the last quarter of its slots.
    overflow_size = 4 * (count * 9 / 32 + 1);
    positions.size = large ? 2 * (count * 2 / 9) : 0;
    positions.slots = reinterpret_cast<uint4*>(reinterpret_cast<std::uintptr_t>(indices.slots) + 4 * overflow_size);
    if (large) take(4 * overflow_size + (positions.size + PositionTable::probes) * sizeof(uint4) - 4 * indices.size);
    leaders.displaced_by = static_cast<u32*>(take(4 * count));
    scan_scratch = take(count_marks_scratch(count));
  }

  [[nodiscard]] __device__ bool use_positions() const { return *far_pairs >= far_pairs_wanted; }
};

using PlainKey = Key<float, NoStreams>;

__global__ void count_far_pairs(PlainKey key, u32 count, Tables tables) {
  const auto samples = static_cast<u32>(tables.sample.size / 4);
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

__global__ void clear_positions(Tables tables) {
  if (!tables.use_positions()) return;
  const u64 slots = tables.positions.size + PositionTable::probes;
  for (u64 s = thread_number(); s < slots; s += u64{gridDim.x} * block_threads) tables.positions.slots[s] = {};
}

/// Leaves each item's leader so far in `remap`. Asking for more blocks on a multiprocessor costs registers and time.
template <class K>
__global__ void __launch_bounds__(block_threads, 4) enter_tiles(K key, u32 count, Tables tables, u32* remap) {
  __shared__ typename K::Position positions[tile_size];
  __shared__ u32 slots[2 * tile_size];
  __shared__ u32 values[tile_size];  // A leader's hash, and then what the table answered.
  __shared__ u16 queue[tile_size];
  __shared__ u32 queued;
  const u32 base = blockIdx.x * tile_size;
  const u32 size = min(tile_size, count - base);
  const u32 lane = threadIdx.x % 32;

  if (threadIdx.x == 0) queued = 0;
  typename K::Position own[per_thread];
#pragma unroll
  for (u32 k = 0; k < per_thread; ++k) own[k] = key.position(base + min(k * block_threads + threadIdx.x, size - 1));
#pragma unroll
  for (u32 k = 0; k < per_thread; ++k) {
    const u32 local = k * block_threads + threadIdx.x;
    slots[local] = slots[local + tile_size] = 0;
    positions[local] = own[k];
  }
  __syncthreads();

  const IndexTable tile{slots, 2 * tile_size, 2 * tile_size - 1};
  u32 leader[per_thread];
#pragma unroll
  for (u32 k = 0; k < per_thread; ++k) {
    const u32 local = k * block_threads + threadIdx.x;
    if (local >= size) continue;
    const auto equals = [&](u32 o) { return own[k] == positions[o] && key.rest.equal(base + local, base + o); };
    u64 slot = 0;
    values[local] = key.hash(base + local, own[k]);
    tile.claim(values[local], local, equals, slot);
    leader[k] = static_cast<u32>(slot);
  }
  __syncthreads();

  // Packing the leaders gives every lane a memory access of its own to wait for.
#pragma unroll
  for (u32 k = 0; k < per_thread; ++k) {
    const u32 local = k * block_threads + threadIdx.x;
    leader[k] = local < size ? tile.item_in(slots[leader[k]]) : 0;
    const u32 leading = __ballot_sync(whole_warp, leader[k] == local);
    const u32 start = __shfl_sync(whole_warp, lane == 0 ? atomicAdd(&queued, count_bits(leading)) : 0, 0);
    if (leader[k] == local) queue[start + count_bits(leading & ((1U << lane) - 1))] = static_cast<u16>(local);
  }
  __syncthreads();

  for (u32 q = threadIdx.x; q < queued; q += block_threads) {
    const u32 local = queue[q];
    const u32 item = base + local;
    const auto p = positions[local];
    const auto equals = [&](u32 other) { return key.equal(item, p, other); };
    Claim claim{};
    bool settled = false;
    IndexTable indices = tables.indices;
    if constexpr (std::is_same_v<K, PlainKey>) {
      if (tables.use_positions()) {
        settled = tables.positions.claim(values[local], item, p, equals, claim);
        indices.size = tables.overflow_size;
      }
    }
    u64 slot = 0;
    if (!settled) claim = indices.claim(values[local], item, equals, slot);
    if (claim.displaced != no_index) tables.leaders.displace(claim.displaced, item);
    values[local] = claim.first;
  }
  __syncthreads();

#pragma unroll
  for (u32 k = 0; k < per_thread; ++k) {
    const u32 local = k * block_threads + threadIdx.x;
    const u32 first = values[leader[k]];
    if (local < size) remap[base + local] = first;
    const u32 leading = __ballot_sync(whole_warp, local < size && first == base + local);
    if (lane == 0 && leading != 0) atomic_flip(tables.leaders.marks.words[(base + local) / 32].bits, leading);
  }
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

u64 hash_weld_scratch(u64 count) { return Tables(count, nullptr).bytes; }

template <class T>
void hash_weld(const Key<T>& key, u32 count, u32* remap, u32* sources, u32* found, void* scratch, cudaStream_t stream) {
  const Tables tables(count, scratch);
  const u64 tile_threads = divide_up(count, tile_size) * block_threads;
  check(cudaMemsetAsync(scratch, 0, tables.zeroed_bytes, stream));
  with_plainest(key, [&]<class K>(const K& plain) {
    if constexpr (std::is_same_v<K, PlainKey>) {
      launch(count_far_pairs, tables.sample.size / 4, stream, plain, count, tables);
      launch(clear_positions, tables.positions.size / 64, stream, tables);
    }
    launch(enter_tiles<K>, tile_threads, stream, plain, count, tables, remap);
  });
  count_marks(tables.leaders.marks, count, found, tables.scan_scratch, stream);
  launch(renumber_tiles, tile_threads, stream, tables.leaders, count, remap, sources);
}

template void hash_weld(const Key<float>&, u32, u32*, u32*, u32*, void*, cudaStream_t);
template void hash_weld(const Key<double>&, u32, u32*, u32*, u32*, void*, cudaStream_t);

}  // namespace meshweld::cuda
