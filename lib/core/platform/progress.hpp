// Progress and cancellation. Only the thread that made the public call talks to its handler. The others learn of a
// cancellation when they next report.
#pragma once

#include <atomic>
#include <chrono>

#include "meshweld/execution.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// Says how far the innermost stage has come. Throws `cancelled` if the listener says so, and `std::bad_alloc` above a
/// `MemoryCeiling`.
void report_progress(u64 done, u64 total);

/// Gives the listener a chance to cancel.
inline void poll_progress() { report_progress(0, 1); }

/// Lets a handler hear of this thread's work for a scope. An empty one leaves any outer listener in place.
class ProgressScope {
 public:
  explicit ProgressScope(const ProgressHandler& handler);
  ProgressScope(const ProgressScope&) = delete;
  ProgressScope& operator=(const ProgressScope&) = delete;
  ~ProgressScope();

  /// Reports 1. It is too late to cancel.
  void finish();

 private:
  friend class Stage;
  friend void report_progress(u64 done, u64 total);
  bool tell();

  const ProgressHandler& handler_;
  ProgressScope* outer_;
  const std::atomic<bool>* outer_cancelled_;
  std::atomic<bool> cancelled_ = false;
  double begin_ = 0;  ///< Of the innermost stage.
  double end_ = 1;
  double done_ = 0;
  double told_ = -1;
  std::chrono::steady_clock::time_point told_at_;
};

/// A stretch of work that takes `share` of what the stage around it has left.
class Stage {
 public:
  explicit Stage(double share);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

 private:
  ProgressScope* scope_;
  double outer_begin_ = 0;
  double outer_end_ = 0;
};

template <class Work>
auto in_stage(double share, const Work& work) {
  const Stage stage(share);
  return work();
}

}  // namespace meshweld
