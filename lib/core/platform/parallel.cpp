#include "platform/parallel.hpp"

#include <atomic>
#include <chrono>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

#include "platform/system/workers.hpp"

namespace meshweld {
namespace {

unsigned& thread_limit() { return thread_state().thread_limit; }

/// Runs one thread's share of a job. Whatever it calls stays on that thread, which keeps the job within its limit.
void run_share(const CallState& call, Callback<> share) {
  const ScopedValue serial(thread_limit(), 1U);
  const ScopedValue of_caller(thread_state().call, call);
  const DefaultFloatMode mode;
  share();
}

/// Of the errors of a job's tasks, the one to pass on.
class FirstError {
 public:
  /// Call it in a handler of exceptions.
  void offer(u64 rank) {
    const std::scoped_lock lock(mutex_);
    if (error_ && rank_ <= rank) return;
    rank_ = rank;
    error_ = std::current_exception();
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::mutex mutex_;
  u64 rank_ = 0;
  std::exception_ptr error_;
};

/// The thread that made the call is the only one that can hear of a cancellation, so it does not wait in silence.
void listen_until_zero(const std::atomic<unsigned>& busy_threads) {
  constexpr std::chrono::milliseconds longest_spin{20};
  const auto start = std::chrono::steady_clock::now();
  while (busy_threads != 0) {
    poll_progress();
    if (std::chrono::steady_clock::now() < start + longest_spin) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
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
  const bool keeps_limit = threads == 0 || (thread_limit() != 0 && thread_limit() < threads);
  const ScopedValue limit(thread_limit(), keeps_limit ? thread_limit() : threads);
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
  const CallState call = thread_state().call;
  std::atomic<u64> next = 0;
  std::atomic<unsigned> busy_threads = 0;
  FirstError error;
  // What the handler threw goes before the echoes of other threads, and before any other error.
  const auto guarded = [&](u64 k, Callback<> work) {
    try {
      work();
    } catch (...) {
      const bool from_handler = thread_state().listener != nullptr && *call.cancelled;
      error.offer(from_handler ? 0 : k + 1);
      next = count;
    }
  };
  const auto share = [&] {
    ++busy_threads;
    for (u64 k = next++; k < count; k = next++) {
      guarded(k, [&] {
        poll_progress();
        task(k);
      });
    }
    --busy_threads;
    if (thread_state().listener != nullptr) guarded(count, [&] { listen_until_zero(busy_threads); });
  };
  run_on_workers(threads, [&] { run_share(call, share); });
  error.rethrow();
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
  // The pipeline passes on any one error, which must not be the mere echo of what the handler threw.
  const CallState call = thread_state().call;
  CallState deaf = call;
  deaf.cancelled = nullptr;
  const auto run_piece = [&](Callback<u64, unsigned> step, u64 k, unsigned lane) {
    run_share(thread_state().listener != nullptr ? call : deaf, [&] { step(k, lane); });
  };
  const auto make_piece = [&](u64 k, unsigned lane) { run_piece(make, k, lane); };
  const auto use_piece = [&](u64 k, unsigned lane) { run_piece(use, k, lane); };
  run_pipeline(count, lanes, make_piece, use_piece);
}

}  // namespace meshweld
