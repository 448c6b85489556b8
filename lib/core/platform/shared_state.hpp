// The little state that the library has.
#pragma once

#include <atomic>
#include <utility>

#include "platform/portable.hpp"

namespace meshweld {

class MemoryCeiling;
class ProgressScope;

/// What the threads that work for one call share. Any may be null.
struct CallState {
  const std::atomic<bool>* cancelled = nullptr;
  MemoryCeiling* ceiling = nullptr;
  std::atomic<bool>* used_gpu = nullptr;
};

struct ThreadState {
  unsigned thread_limit = 0;  ///< 0 for none.
  ProgressScope* listener = nullptr;
  CallState call{};
};

ThreadState& thread_state() noexcept;

/// Behind `block_size()`.
std::atomic<u64>& block_size_setting() noexcept;

/// Gives a variable, such as one of the thread's state, another value for a scope.
template <class T>
class ScopedValue {
 public:
  ScopedValue(T& variable, T value) : variable_(variable), outer_(std::exchange(variable, value)) {}
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;
  ~ScopedValue() { variable_ = outer_; }

 private:
  T& variable_;
  T outer_;
};

}  // namespace meshweld
