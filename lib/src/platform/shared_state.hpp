// The little state that the library has. In a shared build, each of our libraries holds a hidden copy of the private
// code that it calls, so the state is reached through exported functions, and exists once.
#pragma once

#include <atomic>

#include "meshweld/export.hpp"
#include "platform/portable.hpp"

namespace meshweld {

class ProgressScope;

namespace internal {

struct ThreadState {
  unsigned thread_limit = 0;  ///< 0 for none.
  ProgressScope* listener = nullptr;
};

MESHWELD_API ThreadState& thread_state() noexcept;

/// Behind `block_size()`.
MESHWELD_API std::atomic<u64>& block_size_setting() noexcept;

}  // namespace internal
}  // namespace meshweld
