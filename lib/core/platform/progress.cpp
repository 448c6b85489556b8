#include "platform/progress.hpp"

#include <algorithm>
#include <utility>

#include "meshweld/error.hpp"
#include "platform/memory_ceiling.hpp"
#include "platform/shared_state.hpp"

namespace meshweld {
namespace {

ProgressScope*& listener() { return thread_state().listener; }
const std::atomic<bool>*& cancelled_flag() { return thread_state().call.cancelled; }

constexpr double least_step = 0.01;
constexpr std::chrono::milliseconds longest_silence{20};

}  // namespace

ProgressHandler::~ProgressHandler() = default;

ProgressScope::ProgressScope(const ProgressHandler& handler)
    : handler_(handler), outer_(listener()), outer_cancelled_(cancelled_flag()) {
  if (!handler) return;
  listener() = this;
  cancelled_flag() = &cancelled_;
}

ProgressScope::~ProgressScope() {
  if (!handler_) return;
  listener() = outer_;
  cancelled_flag() = outer_cancelled_;
}

void ProgressScope::finish() {
  done_ = 1;
  if (handler_ && !cancelled_) tell();
}

bool ProgressScope::tell() {
  bool go_on = false;
  try {
    // The handler may call the library itself.
    const ScopedValue outside(thread_state(), {.thread_limit = thread_state().thread_limit});
    go_on = handler_(done_);
  } catch (...) {
    cancelled_ = true;
    throw;
  }
  cancelled_ = !go_on;
  told_ = done_;
  told_at_ = std::chrono::steady_clock::now();
  return go_on;
}

void report_progress(u64 done, u64 total) {
  const ThreadState& state = thread_state();
  if (state.call.cancelled != nullptr && *state.call.cancelled) throw Error(ErrorCode::cancelled, "cancelled");
  if (state.call.ceiling != nullptr) state.call.ceiling->poll();
  ProgressScope* scope = state.listener;
  if (scope == nullptr || total == 0) return;
  const double share = static_cast<double>(done) / static_cast<double>(total);
  scope->done_ = std::min(1.0, std::max(scope->done_, scope->begin_ + (scope->end_ - scope->begin_) * share));
  if (scope->done_ < scope->told_ + least_step && std::chrono::steady_clock::now() < scope->told_at_ + longest_silence)
    return;
  if (!scope->tell()) throw Error(ErrorCode::cancelled, "cancelled");
}

Stage::Stage(double share) : scope_(listener()) {
  if (scope_ == nullptr) return;
  outer_begin_ = std::exchange(scope_->begin_, scope_->done_);
  outer_end_ = std::exchange(scope_->end_, scope_->done_ + share * (scope_->end_ - scope_->done_));
}

Stage::~Stage() {
  if (scope_ == nullptr) return;
  scope_->done_ = std::max(scope_->done_, std::exchange(scope_->end_, outer_end_));
  scope_->begin_ = outer_begin_;
}

}  // namespace meshweld
