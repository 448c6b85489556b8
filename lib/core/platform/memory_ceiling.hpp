#pragma once

#include <atomic>
#include <new>

#include "platform/shared_state.hpp"

namespace meshweld {

/// For a scope, keeps the call of this thread from making the process's resident memory grow by more than so much.
/// Large allocations and reports of progress check that, on all the call's threads.
class MemoryCeiling {
 public:
  struct Reached : std::bad_alloc {};

  explicit MemoryCeiling(u64 growth);

  /// These two throw `Reached`.
  void admit(u64 bytes);
  void poll();

  /// How many more bytes may be taken.
  [[nodiscard]] u64 room() const;

 private:
  u64 most_resident_;
  std::atomic<u64> untouched_ = 0;  ///< Admitted since the last poll, and so perhaps not yet resident.
  std::atomic<i64> next_poll_ = 0;  ///< In ticks of the steady clock.
  ScopedValue<MemoryCeiling*> in_force_;
};

}  // namespace meshweld
