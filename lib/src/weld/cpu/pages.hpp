#pragma once

#include <cstddef>

#include "platform/parallel.hpp"

namespace meshweld::cpu {

/// For fresh memory that all threads will write all over. Threads that fault the same huge page would each clear one,
/// so each takes its own pages first. It stores a zero in each.
inline void fault_in(void* memory, u64 bytes) {
  constexpr u64 huge_page = u64{2} << 20;
  parallel_blocks(
      bytes, [=](u64 begin, u64 /*end*/) { static_cast<std::byte*>(memory)[begin] = {}; }, huge_page);
}

}  // namespace meshweld::cpu
