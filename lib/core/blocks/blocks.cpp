#include "blocks/blocks.hpp"

#include <cstdlib>
#include <exception>
#include <mutex>

#include "platform/memory.hpp"
#include "weld/copy_rows.hpp"

namespace meshweld::blocks {

namespace {

/// Each block takes and frees some arrays of about a megabyte. glibc would hand their pages back every time, and fault
/// them in again, unless it has seen a larger block freed: it then keeps twice that much.
void let_the_heap_keep_its_pages() {
  constexpr std::size_t half_of_what_to_keep = std::size_t{6} << 20;
  void* volatile block = std::malloc(half_of_what_to_keep);
  std::free(block);
}

}  // namespace

Starts::Starts(const std::vector<u64>& counts) {
  for (const u64 count : counts) {
    starts_.push_back(starts_.back() + count);
    largest_count_ = std::max(largest_count_, count);
  }
  constexpr u64 stretches_for_each_block = 16;
  while (total() >> stretch_bits_ > stretches_for_each_block * counts.size()) ++stretch_bits_;
  u32 block = 0;
  for (u64 row = 0; row < total(); row += u64{1} << stretch_bits_) {
    while (starts_[block + 1] <= row) ++block;
    block_of_stretch_.push_back(block);
  }
}

Blocks::Blocks(Team& team, u32 own_count, const Resources& resources) : team_(&team), resources_(resources) {
  let_the_heap_keep_its_pages();
  for (const u32 count : team.all_gather<u32>({own_count})) first_of_rank_.push_back(first_of_rank_.back() + count);
}

void Blocks::for_each(Callback<u32> work) const {
  constexpr double share_of_a_step = 0.2;  // Of the work that is left: how many steps there will be is not known.
  const Stage stage(share_of_a_step);
  const u32 own_count = end_own() - first_own();
  std::atomic<u32> next = 0;
  std::mutex mutex;
  u32 first_failed = own_count;
  std::exception_ptr error;  // That of the first block, so that a message does not depend on timing.
  const auto run_lane = [&](u64 /*lane*/) {
    const PageReuse reuse;
    for (u32 k = next++; k < own_count; k = next++) {
      try {
        report_progress(k, own_count);
        const Stage unheard(0);
        work(first_own() + k);
      } catch (...) {
        next = own_count;
        const std::scoped_lock lock(mutex);
        if (k < first_failed) error = std::current_exception();
        first_failed = std::min(first_failed, k);
      }
    }
  };
  // A few blocks take turns, each with all threads.
  parallel_tasks(own_count < resources_.lanes ? 1 : resources_.lanes, run_lane);
  if (error) std::rethrow_exception(error);
}

RowTable make_table(const Blocks& blocks, PerBlock<std::byte> rows, u64 row_size) {
  std::vector<u64> counts;
  for (u32 block = blocks.first_own(); block < blocks.end_own(); ++block)
    counts.push_back(rows[block].size() / row_size);
  return {std::move(rows), Starts(blocks.team().all_gather(std::move(counts))), row_size};
}

RawBytes pick_rows(ByteSpan rows, u64 row_size, std::span<const u32> chosen) {
  RawBytes picked(chosen.size() * row_size);
  const View all{rows.data(), rows.size() / row_size, Scalar::uint8, static_cast<u32>(row_size)};
  copy_rows(all, chosen, picked.data(), row_size);
  return picked;
}

}  // namespace meshweld::blocks
