#include "platform/parallel.hpp"

#include <mutex>
#include <numeric>
#include <set>
#include <thread>

#include "support/engines.hpp"

namespace meshweld::test {
namespace {

TEST(Parallel, TheLowestFailingTaskGivesTheError) {
  const auto fail_from_ten = [] {
    parallel_tasks(100, [](u64 k) {
      if (k == 10) std::this_thread::sleep_for(std::chrono::milliseconds(5));
      if (k >= 10) throw Error(ErrorCode::bad_file, "task " + std::to_string(k) + ".");
    });
  };
  EXPECT_THAT([&] { on_threads(4, fail_from_ten); }, fails_with(ErrorCode::bad_file, "task 10."));
}

TEST(Parallel, AThreadLimitHolds) {
  std::mutex mutex;
  std::set<std::thread::id> seen;
  const auto record = [&](u64 /*task*/) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    const std::scoped_lock lock(mutex);
    seen.insert(std::this_thread::get_id());
  };
  on_threads(6, [&] { with_threads(2, [&] { parallel_tasks(50, record); }); });
  EXPECT_LE(seen.size(), 2);
}

TEST(Parallel, TasksRunSideBySide) {
  constexpr int tasks = 3;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  std::atomic<int> started = 0;
  std::atomic<int> met_the_others = 0;
  const auto meet = [&](u64 /*task*/) {
    ++started;
    while (started < tasks && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
    if (started == tasks) ++met_the_others;
  };
  on_threads(tasks, [&] { parallel_tasks(tasks, meet); });
  EXPECT_EQ(met_the_others, tasks);
}

TEST(Parallel, AnErrorInAPieceReachesTheCaller) {
  const auto make = [](u64 k, unsigned /*lane*/) {
    if (k == 17) throw Error(ErrorCode::bad_file, "piece 17");
  };
  const auto use = [](u64 k, unsigned /*lane*/) { EXPECT_LT(k, 17); };
  EXPECT_THAT([&] { on_threads(4, [&] { parallel_in_order(50, 4, make, use); }); },
              fails_with(ErrorCode::bad_file, "piece 17"));
}

TEST(Parallel, PiecesAreUsedInOrder) {
  std::array<u64, 4> lanes{};
  std::vector<u64> used;
  on_threads(4, [&] {
    parallel_in_order(
        200, 4, [&](u64 k, unsigned lane) { lanes[lane] = k; },
        [&](u64, unsigned lane) { used.push_back(lanes[lane]); });
  });
  std::vector<u64> expected(200);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(used, expected);
}

}  // namespace
}  // namespace meshweld::test
