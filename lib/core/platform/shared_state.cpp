#include "platform/shared_state.hpp"

namespace meshweld {

ThreadState& thread_state() noexcept {
  thread_local ThreadState state;
  return state;
}

std::atomic<u64>& block_size_setting() noexcept {
  constexpr u64 usual_block_size = u64{1} << 15;
  static std::atomic<u64> setting = usual_block_size;
  return setting;
}

}  // namespace meshweld
