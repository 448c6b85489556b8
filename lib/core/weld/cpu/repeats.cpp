#include "weld/cpu/repeats.hpp"

namespace meshweld::cpu {

void fill_buckets(const HashBuckets& buckets, const std::vector<u64>& hashes, const std::vector<u32>& items) {
  const HashBuckets local = buckets;  // A copy that no store can alias.
  std::vector<u32> places(local.count, 0);
  for (const u64 hash : hashes) ++places[local.bucket_of(hash)];
  for (u32 bucket = 0; bucket < local.count; ++bucket) places[bucket] = local.reserve(bucket, places[bucket]);
  for (std::size_t k = 0; k < hashes.size(); ++k)
    local.store(places[local.bucket_of(hashes[k])]++, hashes[k], items[k]);
}

void filter_buckets(const HashBuckets& buckets) {
  parallel_tasks(buckets.count, [&](u64 bucket) {
    const HashBuckets local = buckets;
    const auto filter = std::make_unique_for_overwrite<RepeatFilter>();
    filter->mark_bucket(local, static_cast<u32>(bucket), Team{});
  });
}

}  // namespace meshweld::cpu
