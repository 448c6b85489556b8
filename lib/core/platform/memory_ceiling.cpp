#include "platform/memory_ceiling.hpp"

#include <algorithm>
#include <chrono>

#include "platform/system/limits.hpp"

namespace meshweld {

MemoryCeiling::MemoryCeiling(u64 growth)
    : most_resident_(resident_memory() + growth), in_force_(thread_state().call.ceiling, this) {}

u64 MemoryCeiling::room() const { return most_resident_ - std::min(most_resident_, resident_memory()); }

void MemoryCeiling::admit(u64 bytes) {
  if (untouched_.fetch_add(bytes) + bytes > room()) throw Reached();
}

void MemoryCeiling::poll() {
  constexpr std::chrono::microseconds interval{500};  // A thread fills a huge page or two in that time.
  untouched_ = 0;
  const auto now = std::chrono::steady_clock::now();
  if (now.time_since_epoch().count() < next_poll_) return;
  next_poll_ = (now + interval).time_since_epoch().count();
  if (room() == 0) throw Reached();
}

}  // namespace meshweld
