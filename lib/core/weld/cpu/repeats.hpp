// The steps of base/repeats.hpp on the CPU.
#pragma once

#include <vector>

#include "base/repeats.hpp"
#include "platform/memory.hpp"
#include "platform/parallel.hpp"

namespace meshweld::cpu {

/// Takes a block's hashes, and the item of each.
void fill_buckets(const HashBuckets& buckets, const std::vector<u64>& hashes, const std::vector<u32>& items);
void filter_buckets(const HashBuckets& buckets);

template <class Hashes>
void mark_repeated_hashes(u32 count, const Hashes& hashes, u64 expected, Marks repeated) {
  HashBuckets buckets = HashBuckets::for_hashes(expected);
  const HostBuffer<u64> sizes(buckets.count, Fill::zero);
  const HostBuffer<HashRecord> records(buckets.room());
  fault_in(records.data(), buckets.room() * sizeof(HashRecord));
  buckets.sizes = sizes.data();
  buckets.records = records.data();
  buckets.repeated = repeated;

  std::atomic<u64> next_block = 0;
  const u64 blocks = divide_up(count, block_size());
  parallel_tasks(std::min<u64>(blocks, thread_count()), [&](u64 /*worker*/) {
    const Hashes local = hashes;
    std::vector<u64> block_hashes;
    std::vector<u32> block_items;
    for (u64 block = next_block++; block < blocks; block = next_block++) {
      report_progress(block, 2 * blocks);
      block_hashes.clear();
      block_items.clear();
      const u64 end = std::min<u64>(count, (block + 1) * block_size());
      for (auto item = static_cast<u32>(block * block_size()); item < end; ++item) {
        local.for_each(item, [&](u64 hash) {
          block_hashes.push_back(hash);
          block_items.push_back(item);
        });
      }
      fill_buckets(buckets, block_hashes, block_items);
    }
  });
  filter_buckets(buckets);
}

}  // namespace meshweld::cpu
