#include "core/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <exception>
#include <mutex>
#include <utility>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace meshweld {
namespace {

thread_local unsigned thread_limit = 0;

class LimitScope {
 public:
  explicit LimitScope(unsigned limit) : outer_(std::exchange(thread_limit, limit)) {}
  LimitScope(const LimitScope&) = delete;
  LimitScope& operator=(const LimitScope&) = delete;
  ~LimitScope() { thread_limit = outer_; }

 private:
  unsigned outer_;
};

/// Runs one thread's share of a job. Whatever it calls stays on that thread, which keeps the job within its limit.
void run_share(Callback<> share) {
  const LimitScope serial(1);
  const DefaultFloatMode mode;
  share();
}

}  // namespace

DefaultFloatMode::DefaultFloatMode() {
#ifdef __x86_64__
  if ((_mm_getcsr() & ~0x3FU) == 0x1F80U) return;
#endif
  changed_ = true;
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
}

DefaultFloatMode::~DefaultFloatMode() {
  if (changed_) std::fesetenv(&saved_);
}

unsigned thread_count() {
  if (thread_limit == 1) return 1;
  const auto allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  const auto available = static_cast<unsigned>(std::min<std::size_t>(tbb::this_task_arena::max_concurrency(), allowed));
  return thread_limit == 0 ? available : std::min(available, thread_limit);
}

void with_threads(unsigned threads, Callback<> work) {
  const LimitScope scope(threads == 0 || (thread_limit != 0 && thread_limit < threads) ? thread_limit : threads);
  const DefaultFloatMode mode;
  work();
}

void parallel_tasks(u64 count, Callback<u64> task) {
  const auto threads = count > 1 ? static_cast<unsigned>(std::min<u64>(thread_count(), count)) : 1U;
  if (threads == 1) {
    for (u64 k = 0; k < count; ++k) task(k);
    return;
  }
  std::atomic<u64> next = 0;
  std::mutex mutex;
  u64 failed = count;
  std::exception_ptr error;
  const auto share = [&] {
    for (u64 k = next++; k < count; k = next++) {
      try {
        task(k);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (k < failed) failed = k, error = std::current_exception();
        next = count;
      }
    }
  };
  // Isolated, so that cancelling the caller's task group cannot leave a result half made.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(
        0U, threads, [&](unsigned /*share*/) { run_share(share); }, tbb::simple_partitioner(), context);
  });
  if (error) std::rethrow_exception(error);
}

void parallel_in_order(u64 count, unsigned lanes, Callback<u64, unsigned> make, Callback<u64, unsigned> use) {
  const unsigned threads = count > 1 ? thread_count() : 1;
  if (threads == 1) {
    for (u64 k = 0; k < count; ++k) make(k, 0), use(k, 0);
    return;
  }
  if (thread_limit != 0) lanes = std::min(lanes, threads);
  u64 next = 0;
  const auto lane = [lanes](u64 k) { return static_cast<unsigned>(k % lanes); };
  const auto number = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    return next == count ? next : next++;
  };
  const auto first = [&](u64 k) { return run_share([&] { make(k, lane(k)); }), k; };
  const auto second = [&](u64 k) { run_share([&] { use(k, lane(k)); }); };
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_pipeline(lanes,
                           tbb::make_filter<void, u64>(tbb::filter_mode::serial_in_order, number) &
                               tbb::make_filter<u64, u64>(tbb::filter_mode::parallel, first) &
                               tbb::make_filter<u64, void>(tbb::filter_mode::serial_in_order, second),
                           context);
  });
}

}  // namespace meshweld
