#pragma once

#include <type_traits>

#include "weld/cuda/hash_tables.cuh"
#include "weld/cuda/launch.cuh"

namespace meshweld::cuda {

/// The faces of real meshes follow each other loosely, so large tiles merge many more corners than small ones.
inline constexpr u32 tile_threads = 512;
inline constexpr u32 per_thread = 2;
inline constexpr u32 tile_size = tile_threads * per_thread;

/// Blocks that run at the same time take their tiles from so many stretches of the input in turn. Each stretch then
/// advances slowly enough for most duplicates to arrive after their firsts, which spares them an atomic operation.
/// Duplicates that lie far apart need one stretch for that.
inline constexpr u32 most_stretches = 16;

inline u64 tile_blocks_for(u32 count) { return most_stretches * divide_up(count, most_stretches * tile_size); }

/// That of this block, which may lie past the end.
__device__ inline u64 first_item_of_tile(const HashTables& tables) {
  if (tables.are_duplicates_far()) return u64{tile_size} * blockIdx.x;
  return u64{tile_size} * (blockIdx.x % most_stretches * (gridDim.x / most_stretches) + blockIdx.x / most_stretches);
}

/// The one key that a position table can hold.
using PlainKey = Key<float, NoStreams>;

/// The corners that one block enters, and the steps by which it does. A corner's `local` number is its place in the
/// tile. Each thread has `per_thread` corners, a block's width apart, and every thread of the block takes every step.
template <class K>
class Tile {
 public:
  using Position = typename K::Position;

  struct SharedMemory {
    Position positions[tile_size];
    u32 slots[2 * tile_size];
    u32 hash_then_first[tile_size];  ///< A leader's hash, until the global table's answer replaces it.
    u16 leaders[tile_size];
    u32 leader_count;
  };

  __device__ Tile(SharedMemory& shared, const K& key, u32 first_item, u32 count)
      : shared_(shared), key_(key), first_item_(first_item), size_(min(tile_size, count - first_item_)) {}

  /// Reads the positions, all before any store so that the loads overlap, and clears the tile's table.
  __device__ void load() {
    if (threadIdx.x == 0) shared_.leader_count = 0;
#pragma unroll
    for (u32 k = 0; k < per_thread; ++k) own_positions_[k] = key_.position(first_item_ + min(local(k), size_ - 1));
#pragma unroll
    for (u32 k = 0; k < per_thread; ++k) {
      shared_.slots[local(k)] = 0;
      shared_.slots[local(k) + tile_size] = 0;
      shared_.positions[local(k)] = own_positions_[k];
    }
  }

  /// Enters each corner in the tile's own table, where the first of each key comes to lead.
  __device__ void merge_inside() {
#pragma unroll
    for (u32 k = 0; k < per_thread; ++k) {
      if (local(k) >= size_) continue;
      const u32 item = first_item_ + local(k);
      const auto equals = [&](u32 other) {
        return own_positions_[k] == shared_.positions[other] && key_.rest.equal(item, first_item_ + other);
      };
      const u32 hash = key_.hash(item, own_positions_[k]);
      shared_.hash_then_first[local(k)] = hash;
      u64 slot = 0;
      own_table().claim(hash, local(k), equals, slot);
      own_slots_[k] = static_cast<u32>(slot);
    }
  }

  /// Lists the leaders without gaps, which gives every lane a memory access of its own to wait for in the next step.
  __device__ void list_leaders() {
#pragma unroll
    for (u32 k = 0; k < per_thread; ++k) {
      own_leaders_[k] = local(k) < size_ ? own_table().item_in(shared_.slots[own_slots_[k]]) : 0;
      const bool leads = own_leaders_[k] == local(k);
      const u32 leading_lanes = __ballot_sync(whole_warp, leads);
      u32 warp_start = 0;
      if (lane() == 0) warp_start = atomicAdd(&shared_.leader_count, count_bits(leading_lanes));
      warp_start = __shfl_sync(whole_warp, warp_start, 0);
      const u32 lanes_before = (1U << lane()) - 1;
      if (leads) shared_.leaders[warp_start + count_bits(leading_lanes & lanes_before)] = static_cast<u16>(local(k));
    }
  }

  /// Enters the leaders in the global tables, and notes the first equal item that each finds there.
  __device__ void enter_leaders(const HashTables& tables) {
    for (u32 place = threadIdx.x; place < shared_.leader_count; place += tile_threads) {
      const u32 leader = shared_.leaders[place];
      const u32 item = first_item_ + leader;
      const Claim claim = claim_globally(tables, shared_.hash_then_first[leader], item, shared_.positions[leader]);
      if (claim.displaced != no_index) tables.leaders.displace(claim.displaced, item);
      shared_.hash_then_first[leader] = claim.first;
    }
  }

  /// Gives each corner its leader's answer, and marks the corners that lead so far.
  __device__ void store_firsts(Marks marks, u32* remap) const {
#pragma unroll
    for (u32 k = 0; k < per_thread; ++k) {
      const u32 item = first_item_ + local(k);
      const u32 first = shared_.hash_then_first[own_leaders_[k]];
      if (local(k) < size_) remap[item] = first;
      const u32 leading_lanes = __ballot_sync(whole_warp, local(k) < size_ && first == item);
      if (lane() == 0 && leading_lanes != 0) atomic_flip(marks.words[item / warp_threads].bits, leading_lanes);
    }
  }

 private:
  __device__ static u32 local(u32 k) { return k * tile_threads + threadIdx.x; }
  __device__ static u32 lane() { return threadIdx.x % warp_threads; }
  __device__ IndexTable own_table() const { return {shared_.slots, 2 * tile_size, 2 * tile_size - 1}; }

  __device__ Claim claim_globally(const HashTables& tables, u32 hash, u32 item, const Position position) const {
    const auto equals = [&](u32 other) { return key_.equal(item, position, other); };
    IndexTable indices = tables.indices;
    if constexpr (std::is_same_v<K, PlainKey>) {
      if (tables.are_duplicates_far()) {
        Claim claim{};
        if (tables.positions.claim(hash, item, position, equals, claim)) return claim;
        indices.size = tables.overflow_size;
      }
    }
    if (const float cells_per_unit = tables.findings->cells_per_unit; cells_per_unit != 0) {
      Claim claim{};
      const auto point = same_bits<decltype(key_.points[0])>(position);
      if (NearSlots{indices, cells_per_unit}.claim(point, hash, item, equals, claim)) return claim;
    }
    u64 slot = 0;
    return indices.claim(hash, item, equals, slot);
  }

  SharedMemory& shared_;
  const K& key_;
  const u32 first_item_;
  const u32 size_;
  Position own_positions_[per_thread];
  u32 own_slots_[per_thread];
  u32 own_leaders_[per_thread];
};

}  // namespace meshweld::cuda
