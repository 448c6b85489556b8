#include "platform/parallel.hpp"

#include <atomic>
#include <exception>
#include <mutex>
#include <utility>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "platform/system/workers.hpp"

namespace meshweld {
namespace {

unsigned& thread_limit() { return internal::thread_state().thread_limit; }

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
void run_share(Callback<> share) {
  const LimitScope serial(1);
  const DefaultFloatMode mode;
  share();
}

}  // namespace

DefaultFloatMode::DefaultFloatMode() {
#ifdef __x86_64__
  constexpr unsigned default_sse_mode = 0x1F80;
  constexpr unsigned exception_flags = 0x3F;
  saved_sse_mode_ = _mm_getcsr();
  if ((saved_sse_mode_ & ~exception_flags) == default_sse_mode) return;
#endif
  changed_ = true;
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
#ifdef __x86_64__
  _mm_setcsr(default_sse_mode);
#endif
}

DefaultFloatMode::~DefaultFloatMode() {
  if (!changed_) return;
  std::fesetenv(&saved_);
#ifdef __x86_64__
  _mm_setcsr(saved_sse_mode_);
#endif
}

unsigned thread_count() {
  if (thread_limit() == 1) return 1;
  const unsigned available = available_workers();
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
  run_on_workers(threads, [&] { run_share(share); });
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
  const auto make_piece = [&](u64 k, unsigned lane) { run_share([&] { make(k, lane); }); };
  const auto use_piece = [&](u64 k, unsigned lane) { run_share([&] { use(k, lane); }); };
  run_pipeline(count, lanes, make_piece, use_piece);
}

}  // namespace meshweld
