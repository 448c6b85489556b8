#include "jobs/in_parts/budget.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "base/text.hpp"
#include "file/decode.hpp"
#include "file/gzip.hpp"
#include "formats/codec.hpp"
#include "jobs/in_parts/refusal.hpp"
#include "system/input_file.hpp"

namespace meshweld::io {
namespace {

/// The program, its libraries and stacks, and what the allocator holds back.
constexpr u64 memory_of_the_process = 20 * mebibyte;
constexpr u64 memory_for_each_input = 4096;
/// Smaller blocks are too many to be worth a thread of their own.
constexpr u64 least_memory_of_a_lane = 24 * mebibyte;
/// Larger ones only miss the caches.
constexpr u64 ample_block_memory = 32 * mebibyte;
/// Rows are numbered in 32 bits inside a block.
constexpr u64 largest_block_memory = u64{64} << 30;
/// Every block writes to every other, so the time for mail grows with the square of their number.
constexpr u64 ample_block_count = 512;
constexpr u64 most_blocks_of_a_rank = 16384;

/// The blocks get this many parts of what is left, and the outline one.
constexpr u64 shares_of_the_blocks = 7;

Budget budget_within(u64 limit, u64 input_count) {
  const u64 fixed = memory_of_the_process + input_count * memory_for_each_input;
  const u64 least_limit = fixed + fixed / 3;  // A quarter of it is left for the work.
  if (limit < least_limit) {
    fail(ErrorCode::too_large, "{} inputs need a `memory_limit` of {}M or more", with_commas(input_count),
         divide_up(least_limit, mebibyte));
  }
  const u64 share = (limit - fixed) / (shares_of_the_blocks + 1);
  const u64 for_blocks = shares_of_the_blocks * share;
  const auto lanes = static_cast<unsigned>(std::clamp<u64>(for_blocks / least_memory_of_a_lane, 1, thread_count()));
  return {for_blocks / lanes, for_blocks / lanes, share, lanes, lanes};
}

}  // namespace

InputSize size_up(const std::string& path) {
  // A vertex or a corner takes up to about 100 bytes in a step. STL spends 17 on one, and an index can take 5.
  constexpr u64 for_stl = 6;
  constexpr u64 for_other_formats = 24;
  std::error_code error;
  if (path == "-" || std::filesystem::is_other(path, error)) {
    throw NeedsWholeMesh(
        message("{}: a pipe cannot be read in parts; save it as a file first", path == "-" ? "standard input" : path));
  }
  constexpr u64 room_for_a_header = u64{1} << 16;
  const auto [ends, size] = read_ends(path, room_for_a_header);
  const std::optional<u64> unpacked = gzip_unpacked_size(ends, size);
  const Codec* named = codec_named(extension_of(path));
  const bool has_counts = !unpacked && named != nullptr && named->memory_to_weld != nullptr;
  return {.stored_bytes = size,
          .unpacked_bytes = unpacked.value_or(size),
          .is_packed = unpacked.has_value(),
          .is_binary = !unpacked && !looks_like_text(ends),
          .memory_for_each_byte = extension_of(path) == "stl" ? for_stl : for_other_formats,
          .memory_as_a_whole = has_counts ? named->memory_to_weld(ends, size) : 2 * unpacked.value_or(size)};
}

u64 room_for_work(u64 limit) {
  if (limit >= least_kept_limit) return limit - memory_of_the_process;
  return limit / 2;
}

Budget plan_budget(u64 limit, const std::vector<InputSize>& inputs, blocks::Team& team) {
  u64 total = 0;
  for (const InputSize& input : inputs) total += input.memory();
  const u64 of_a_rank = std::max<u64>(1, divide_up(total, team.size()));

  Budget budget{.block_memory = largest_block_memory, .lanes = thread_count()};
  if (limit != 0) budget = budget_within(std::max(limit, least_kept_limit), inputs.size());
  if (limit != 0 && limit < least_kept_limit) {
    constexpr u64 blocks_under_a_tiny_limit = 64;
    budget.block_memory = std::min(budget.block_memory, std::max(limit, of_a_rank / blocks_under_a_tiny_limit));
    budget.lanes = std::min(thread_count(), 2U);
    budget.threads = budget.lanes;
  }
  if (of_a_rank / budget.block_memory > most_blocks_of_a_rank) {
    const u64 needed = 2 * (memory_of_the_process + budget.lanes * (of_a_rank / most_blocks_of_a_rank));
    fail(ErrorCode::too_large, "so much input needs a `memory_limit` of about {}M or more", needed / mebibyte);
  }

  // Every lane of every rank gets work.
  const u64 ample = std::max(ample_block_memory, total / ample_block_count);
  const u64 blocks_of_a_rank = budget.lanes * divide_up(of_a_rank, budget.lanes * ample);
  budget.block_memory = std::min({budget.block_memory, largest_block_memory, divide_up(of_a_rank, blocks_of_a_rank)});

  // Ranks may differ in their limits and threads, but all have to cut the inputs alike.
  for (const Budget& other : team.all_gather<Budget>({budget})) {
    budget.block_memory = std::min(budget.block_memory, other.block_memory);
    budget.most_block_memory = std::min(budget.most_block_memory, other.most_block_memory);
  }
  return budget;
}

}  // namespace meshweld::io
