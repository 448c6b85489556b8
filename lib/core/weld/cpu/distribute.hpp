#pragma once

#include <vector>

#include "platform/memory.hpp"
#include "platform/parallel.hpp"

namespace meshweld::cpu {

/// A stable counting sort of `0..count` into at most 65,536 buckets. Calls `store(item, place)` for each item, and
/// returns the place where each bucket starts, and last the count.
template <class BucketOf, class Store>
std::vector<u32> distribute(u32 count, u32 buckets, const BucketOf& bucket_of, const Store& store) {
  constexpr u64 spans_for_a_thread = 8;
  const u64 span = std::max(block_size(), divide_up(count, spans_for_a_thread * thread_count()));
  const u64 spans = divide_up(count, span);
  const HostBuffer<u16> bucket_of_item(count);
  std::vector<std::vector<u32>> places_of_span(spans);

  const auto count_span = [&](u64 begin, u64 end) {
    const BucketOf local = bucket_of;
    std::vector<u32> sizes(buckets, 0);
    for (auto item = static_cast<u32>(begin); item < end; ++item) {
      const u32 bucket = local(item);
      bucket_of_item[item] = static_cast<u16>(bucket);
      ++sizes[bucket];
    }
    places_of_span[begin / span] = std::move(sizes);
  };
  parallel_blocks(count, count_span, span);

  std::vector<u32> starts(buckets + 1, count);
  u32 total = 0;
  for (u32 bucket = 0; bucket < buckets; ++bucket) {
    starts[bucket] = total;
    for (std::vector<u32>& places : places_of_span) total += std::exchange(places[bucket], total);
  }

  const auto store_span = [&](u64 begin, u64 end) {
    u32* places = places_of_span[begin / span].data();
    for (auto item = static_cast<u32>(begin); item < end; ++item) store(item, places[bucket_of_item[item]]++);
  };
  parallel_blocks(count, store_span, span);
  return starts;
}

}  // namespace meshweld::cpu
