#include "platform/parallel.hpp"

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

// Set only in a program that runs under ThreadSanitizer, which cannot see how oneTBB hands work over.
extern "C" __attribute__((weak, visibility("default"))) void __tsan_acquire(void* address);
extern "C" __attribute__((weak, visibility("default"))) void __tsan_release(void* address);

namespace meshweld {
namespace {

unsigned& thread_limit() { return internal::thread_state().thread_limit; }

/// Tells the sanitizer that what comes before `give` happens before what comes after `take`.
struct Handover {
  void give() {
    if (__tsan_release != nullptr) __tsan_release(this);
  }
  void take() {
    if (__tsan_acquire != nullptr) __tsan_acquire(this);
  }
};

/// Brackets a parallel job.
struct Job {
  Handover start, end;
  Job() { start.give(); }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { end.take(); }
};

class LimitScope {
 public:
  explicit LimitScope(unsigned limit) : outer_(std::exchange(thread_limit(), limit)) {}
  LimitScope(const LimitScope&) = delete;
  LimitScope& operator=(const LimitScope&) = delete;
  ~LimitScope() { thread_limit() = outer_; }

 private:
  unsigned outer_;
};

/// Runs one thread's share of a job. Whatever it calls stays on that thread, which keeps the job within its limit.
void run_share(Job& job, Callback<> share) {
  const LimitScope serial(1);
  const DefaultFloatMode mode;
  job.start.take();
  share();
  job.end.give();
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
  if (thread_limit() == 1) return 1;
  const auto allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  const auto available = static_cast<unsigned>(std::min<std::size_t>(tbb::this_task_arena::max_concurrency(), allowed));
  return thread_limit() == 0 ? available : std::min(available, thread_limit());
}

void with_threads(unsigned threads, Callback<> work) {
  const LimitScope scope(threads == 0 || (thread_limit() != 0 && thread_limit() < threads) ? thread_limit() : threads);
  const DefaultFloatMode mode;
  work();
}

void parallel_tasks(u64 count, Callback<u64> task) {
  const auto threads = count > 1 ? static_cast<unsigned>(std::min<u64>(thread_count(), count)) : 1U;
  if (threads == 1) {
    for (u64 k = 0; k < count; ++k) {
      poll_progress();
      task(k);
    }
    return;
  }
  std::atomic<u64> next = 0;
  std::mutex mutex;
  u64 failed = count;
  std::exception_ptr error;
  const auto share = [&] {
    for (u64 k = next++; k < count; k = next++) {
      try {
        poll_progress();
        task(k);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (k < failed) {
          failed = k;
          error = std::current_exception();
        }
        next = count;
      }
    }
  };
  // Isolated, so that cancelling the caller's task group cannot leave a result half made.
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate([&] {
    Job job;
    tbb::parallel_for(
        0U, threads, [&](unsigned /*share*/) { run_share(job, share); }, tbb::simple_partitioner(), context);
  });
  if (error) std::rethrow_exception(error);
}

void parallel_in_order(u64 count, unsigned lanes, Callback<u64, unsigned> make, Callback<u64, unsigned> use) {
  const unsigned threads = count > 1 ? thread_count() : 1;
  if (threads == 1) {
    for (u64 k = 0; k < count; ++k) {
      make(k, 0);
      use(k, 0);
    }
    return;
  }
  if (thread_limit() != 0) lanes = std::min(lanes, threads);
  u64 next = 0;
  const auto lane = [lanes](u64 k) { return static_cast<unsigned>(k % lanes); };
  const auto number = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    return next == count ? next : next++;
  };
  Job job;
  std::vector<Handover> handovers(lanes + 1);  // One for each lane, and one from each `use` to the next.
  const auto step = [&](Callback<u64, unsigned> call, u64 k, Handover& also) {
    run_share(job, [&] {
      handovers[lane(k)].take();
      also.take();
      call(k, lane(k));
      handovers[lane(k)].give();
      also.give();
    });
  };
  const auto first = [&](u64 k) {
    step(make, k, handovers[lane(k)]);
    return k;
  };
  const auto second = [&](u64 k) { step(use, k, handovers.back()); };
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
