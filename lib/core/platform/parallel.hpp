// All CPU threading goes through here. Small jobs never start a worker.
#pragma once

#include <algorithm>
#include <cfenv>
#include <type_traits>
#include <utility>
#include <vector>

#include "platform/callback.hpp"
#include "platform/portable.hpp"
#include "platform/progress.hpp"
#include "platform/shared_state.hpp"

namespace meshweld {

/// Round to nearest and keep denormals for a scope, whatever mode the host program has put this thread in.
class DefaultFloatMode {
 public:
  DefaultFloatMode();
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;
  ~DefaultFloatMode();

 private:
  std::fenv_t saved_{};
#ifdef __x86_64__
  unsigned saved_sse_mode_ = 0;  ///< MinGW's `fesetenv` leaves this register alone.
#endif
  bool changed_ = false;
};

/// How many threads parallel work may use here.
unsigned thread_count();

/// For a public call that the library makes on its own behalf. The limit on threads that is in force still holds.
inline Execution on_this_cpu() { return {.device = Device::cpu}; }

/// Runs `work` with at most `threads` threads (0: no further limit) and in the default floating-point mode.
void with_threads(unsigned threads, Callback<> work);

/// Runs `task(0)` to `task(count - 1)`, handing them out in order. If several throw, the lowest one's error is the one
/// rethrown, so that a message does not depend on timing.
void parallel_tasks(u64 count, Callback<u64> task);

/// Runs `make(k, lane)` in parallel and `use(k, lane)` in the order of k. No two in flight share a lane.
void parallel_in_order(u64 count, unsigned lanes, Callback<u64, unsigned> make, Callback<u64, unsigned> use);

/// How many items one task takes, and so the size above which work is split. No result depends on it.
inline u64 block_size() { return block_size_setting().load(std::memory_order_relaxed); }

/// Sets the block size of the whole process for a scope, in which no call may start or end on another thread. Tests
/// make it small, so that inputs that a brute-force oracle can check still meet the parallel code.
class BlockSizeScope {
 public:
  /// A multiple of 32, the marks in a word.
  explicit BlockSizeScope(u64 size) : outer_(block_size_setting().exchange(size)) {}
  BlockSizeScope(const BlockSizeScope&) = delete;
  BlockSizeScope& operator=(const BlockSizeScope&) = delete;
  ~BlockSizeScope() { block_size_setting() = outer_; }

 private:
  u64 outer_;
};

/// A block for jobs that write fresh memory: large enough that threads rarely wait to clear the same huge page.
inline u64 page_rows() { return 4 * block_size(); }

/// Calls `body(begin, end)` for consecutive blocks of `0..count`.
template <class Body>
void parallel_blocks(u64 count, const Body& body, u64 size = block_size()) {
  parallel_tasks(divide_up(count, size), [&](u64 block) { body(block * size, std::min(count, (block + 1) * size)); });
}

template <class Body>
void parallel_for(u64 count, const Body& body) {
  parallel_blocks(count, [&](u64 begin, u64 end) {
    const Body local = body;  // A copy that no store can alias, so its captures stay in registers.
    for (u64 i = begin; i < end; ++i) local(i);
  });
}

/// `body(begin, end)` of each block, in order.
template <class Body>
auto map_blocks(u64 count, const Body& body, u64 size = block_size()) {
  std::vector<std::invoke_result_t<Body, u64, u64>> results(divide_up(count, size));
  parallel_blocks(
      count, [&](u64 begin, u64 end) { results[begin / size] = body(begin, end); }, size);
  return results;
}

/// All that `add(i, items)` appends, in the order of `i`.
template <class Item, class Add>
std::vector<Item> collect_blocks(u64 count, const Add& add, u64 size = block_size()) {
  const auto collect = [&](u64 begin, u64 end) {
    std::vector<Item> items;
    for (u64 i = begin; i < end; ++i) add(i, items);
    return items;
  };
  if (count <= size) {
    poll_progress();
    return collect(0, count);
  }
  const std::vector<std::vector<Item>> blocks = map_blocks(count, collect, size);
  std::size_t total = 0;
  for (const std::vector<Item>& items : blocks) total += items.size();
  std::vector<Item> all;
  all.reserve(total);
  for (const std::vector<Item>& items : blocks) all.insert(all.end(), items.begin(), items.end());
  return all;
}

/// The numbers below `count` that pass a test, in order.
template <class Test>
std::vector<u32> parallel_select(u64 count, const Test& test) {
  return collect_blocks<u32>(count, [&](u64 i, std::vector<u32>& chosen) {
    if (test(static_cast<u32>(i))) chosen.push_back(static_cast<u32>(i));
  });
}

/// The sum of `term(i)` before each block, and last the total.
template <class Term>
std::vector<u64> block_offsets(u64 count, const Term& term) {
  std::vector<u64> sums = map_blocks(count, [&](u64 begin, u64 end) {
    u64 sum = 0;
    for (u64 i = begin; i < end; ++i) sum += static_cast<u64>(term(i));
    return sum;
  });
  u64 total = 0;
  for (u64& sum : sums) total += std::exchange(sum, total);
  sums.push_back(total);
  return sums;
}

template <class Term>
u64 parallel_sum(u64 count, const Term& term) {
  return block_offsets(count, term).back();
}

/// The lowest `i` that passes `test`, or `count`.
template <class Test>
u64 parallel_find(u64 count, const Test& test) {
  u64 lowest = count;
  const auto search = [&](u64 begin, u64 end) {
    unsigned any = 0;  // Without an early exit the common miss vectorises.
    for (u64 i = begin; i < end; ++i) any |= test(i) ? 1U : 0U;
    if (any == 0) return count;
    while (!test(begin)) ++begin;
    return begin;
  };
  for (const u64 found : map_blocks(count, search)) lowest = std::min(lowest, found);
  return lowest;
}

}  // namespace meshweld
