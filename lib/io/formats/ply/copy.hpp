#pragma once

#include <algorithm>

#include "weld/copy_rows.hpp"

namespace meshweld::io {

/// By value, so that no store can alias its arguments and they stay in registers.
template <class Size>
void copy_strided(std::byte* to, u64 to_step, const std::byte* from, u64 from_step, u64 rows, Size size) {
  for (u64 r = 0; r < rows; ++r) std::memcpy(to + r * to_step, from + r * from_step, size);
}

/// Copies `rows` runs of `size` bytes between strided places. With a `swap` above 1, reverses each so many bytes.
inline void copy_runs(std::byte* to, u64 to_step, const std::byte* from, u64 from_step, u64 rows, u64 size, u64 swap) {
  if (rows == 0 || size == 0) return;
  const auto copy = [&](auto length) { copy_strided(to, to_step, from, from_step, rows, length); };
  if (to_step == size && from_step == size) {
    std::memcpy(to, from, rows * size);
  } else {
    with_known_size(size, copy);
  }
  for (u64 r = 0; swap > 1 && r < rows; ++r) {
    for (std::byte* at = to + r * to_step; at < to + r * to_step + size; at += swap) std::reverse(at, at + swap);
  }
}

}  // namespace meshweld::io
