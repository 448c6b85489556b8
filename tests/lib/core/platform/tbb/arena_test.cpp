#include <gtest/gtest.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>

#include "platform/parallel.hpp"

namespace meshweld::test {
namespace {

TEST(Arena, WorkStaysInTheCallers) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 8);
  for (const int slots : {1, 3}) {
    std::atomic<int> outside = 0;
    tbb::task_arena(slots).execute([&] {
      EXPECT_EQ(thread_count(), slots);
      parallel_tasks(1000, [&](u64 /*task*/) { outside += tbb::this_task_arena::max_concurrency() != slots ? 1 : 0; });
    });
    EXPECT_EQ(outside, 0);
  }
}

}  // namespace
}  // namespace meshweld::test
