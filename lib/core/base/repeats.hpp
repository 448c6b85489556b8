// Finds the few hashes that repeat among many that do not, without a random access to memory for each. Hashes are
// partitioned into buckets, and each bucket goes through two blocked Bloom filters that fit the nearest cache.
#pragma once

#include <algorithm>
#include <cmath>

#include "base/marks.hpp"

namespace meshweld {

struct alignas(8) HashRecord {
  u32 tag;  ///< The half of the hash that did not choose the bucket.
  u32 item;
};

struct HashBuckets {
  /// So many give each record ten bits of the filter, which then passes one in a hundred by mistake.
  static constexpr u32 records_for_a_filter = 24 * 1024;
  static constexpr u32 most_buckets = 8192;

  u32 count;
  u32 capacity;
  u64* sizes = nullptr;  ///< Zero at first. What a bucket has no room for counts too.
  HashRecord* records = nullptr;
  Marks repeated{};  ///< Clear at first.

  /// Without their memory.
  static HashBuckets for_hashes(u64 expected) {
    constexpr double spare_share = 0.1;
    constexpr double spare_deviations = 6;
    const u64 count = std::clamp<u64>(divide_up(expected, records_for_a_filter), 1, most_buckets);
    const auto mean = static_cast<double>(divide_up(expected, count));
    const double capacity = mean * (1 + spare_share) + spare_deviations * std::sqrt(mean);
    return {static_cast<u32>(count), static_cast<u32>(capacity)};
  }

  [[nodiscard]] u64 room() const { return u64{count} * capacity; }
  [[nodiscard]] MW_INLINE u32 bucket_of(u64 hash) const { return static_cast<u32>((hash >> 32) * count >> 32); }
  [[nodiscard]] MW_INLINE HashRecord* start(u32 bucket) const { return records + u64{bucket} * capacity; }

  /// Returns the first of so many places, or the capacity if the bucket is full.
  [[nodiscard]] MW_INLINE u32 reserve(u32 bucket, u32 places) const {
    const u64 first = places != 0 ? atomic_add(sizes[bucket], places) : 0;
    return first < capacity ? static_cast<u32>(first) : capacity;
  }

  MW_INLINE void store(u32 place, u64 hash, u32 item) const {
    if (place < capacity) {
      start(bucket_of(hash))[place] = {static_cast<u32>(hash), item};
    } else {
      repeated.add(item);
    }
  }
};

/// The workers that share one filter: a block of GPU threads, or one CPU thread.
struct Team {
  u32 member = 0;
  u32 size = 1;

  MW_INLINE static void meet() {
#ifdef __CUDA_ARCH__
    __syncthreads();
#endif
  }

  /// Returns the word as it was.
  MW_INLINE static u32 set_bits(u32& word, u32 bits) {
    if constexpr (on_gpu) return atomic_or(word, bits);
    const u32 before = word;
    word = before | bits;
    return before;
  }
};

class RepeatFilter {
 public:
  /// Marks the items of a bucket whose tags repeat, and a few others.
  MW_INLINE void mark_bucket(const HashBuckets& buckets, u32 bucket, Team team) {
    const HashRecord* records = buckets.start(bucket);
    if (buckets.sizes[bucket] > buckets.capacity) {  // Any of them may equal one that found no room.
      for (u32 k = team.member; k < buckets.capacity; k += team.size) buckets.repeated.add(records[k].item);
      return;
    }
    const auto size = static_cast<u32>(buckets.sizes[bucket]);
    const auto slices = static_cast<u32>(divide_up(size, most_records));
    for (u32 slice = 0; slice < slices; ++slice) {
      clear(team);
      Team::meet();
      for (u32 k = team.member; k < size; k += team.size) {
        const u32 tag = records[k].tag;
        if (slice_of(tag, slices) == slice) enter(tag);
      }
      Team::meet();
      for (u32 k = team.member; k < size; k += team.size) {
        const HashRecord record = records[k];
        if (came_twice(record.tag)) buckets.repeated.add(record.item);
      }
      Team::meet();
    }
  }

 private:
  static constexpr u32 most_records = 2 * HashBuckets::records_for_a_filter;
  static constexpr u32 seen_bits = 13;
  static constexpr u32 twice_bits = 11;

  MW_INLINE static u32 slice_of(u32 tag, u32 slices) { return static_cast<u32>(u64{tag * 0x9E3779B1U} * slices >> 32); }
  MW_INLINE static u32 pattern(u32 tag) { return 1U << tag % 32 | 1U << (tag >> 5) % 32 | 1U << (tag >> 10) % 32; }

  MW_INLINE void clear(Team team) {
    for (u32 w = team.member; w < 1U << seen_bits; w += team.size) seen_[w] = 0;
    for (u32 w = team.member; w < 1U << twice_bits; w += team.size) twice_[w] = 0;
  }

  MW_INLINE void enter(u32 tag) {
    const u32 bits = pattern(tag);
    const u32 before = Team::set_bits(seen_[tag >> (32 - seen_bits)], bits);
    if ((before & bits) == bits) Team::set_bits(twice_[tag >> (32 - twice_bits)], bits);
  }

  [[nodiscard]] MW_INLINE bool came_twice(u32 tag) const {
    return (twice_[tag >> (32 - twice_bits)] & pattern(tag)) == pattern(tag);
  }

  u32 seen_[1U << seen_bits];    // NOLINT(modernize-avoid-c-arrays): it lives in a GPU's shared memory too.
  u32 twice_[1U << twice_bits];  // NOLINT(modernize-avoid-c-arrays)
};

}  // namespace meshweld
