// Work runs in the caller's arena. It is isolated, so that cancelling the caller's task group cannot leave a result
// half made.
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <vector>

#include "platform/shared_state.hpp"
#include "platform/system/limits.hpp"
#include "platform/system/workers.hpp"

#ifdef __ELF__
// Set only in a program that runs under ThreadSanitizer, which cannot see how oneTBB hands work over.
extern "C" __attribute__((weak, visibility("default"))) void __tsan_acquire(void* address);
extern "C" __attribute__((weak, visibility("default"))) void __tsan_release(void* address);
#endif

namespace meshweld {
namespace {

thread_local bool workers_are_chosen = false;

/// Tells the sanitizer that what comes before `give` happens before what comes after `take`.
struct Handover {
  void give() {
#ifdef __ELF__
    if (__tsan_release != nullptr) __tsan_release(this);
#endif
  }
  void take() {
#ifdef __ELF__
    if (__tsan_acquire != nullptr) __tsan_acquire(this);
#endif
  }
};

/// Brackets a parallel job.
class Job {
 public:
  Job() { start_.give(); }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;
  ~Job() { end_.take(); }

  template <class Share>
  void run(const Share& share) {
    start_.take();
    share();
    end_.give();
  }

 private:
  Handover start_;
  Handover end_;
};

}  // namespace

unsigned available_workers() {
  const auto allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  const u64 in_arena = std::min<u64>(tbb::this_task_arena::max_concurrency(), allowed);
  static const std::optional<u64> quota = cpu_quota();
  return static_cast<unsigned>(quota && !workers_are_chosen ? std::min(in_arena, *quota) : in_arena);
}

void with_workers(unsigned count, Callback<> work) {
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, count);
  tbb::task_arena(static_cast<int>(count)).execute([&] {
    const ScopedValue chosen(workers_are_chosen, true);
    work();
  });
}

void run_on_workers(unsigned count, Callback<> share) {
  tbb::task_group_context context(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate([&] {
    Job job;
    tbb::parallel_for(
        0U, count, [&](unsigned /*share*/) { job.run(share); }, tbb::simple_partitioner(), context);
  });
}

void run_pipeline(u64 count, unsigned lanes, Callback<u64, unsigned> make, Callback<u64, unsigned> use) {
  u64 next = 0;
  const auto lane = [lanes](u64 k) { return static_cast<unsigned>(k % lanes); };
  const auto number = [&](tbb::flow_control& flow) {
    if (next == count) flow.stop();
    return next == count ? next : next++;
  };
  Job job;
  std::vector<Handover> handovers(lanes + 1);  // One for each lane, and one from each `use` to the next.
  const auto step = [&](Callback<u64, unsigned> call, u64 k, Handover& also) {
    job.run([&] {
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
