#pragma once

#include <span>

#include "meshweld/view.hpp"
#include "platform/parallel.hpp"

namespace meshweld {

/// Calls `use` with the size, as a constant where it is a common one, which turns a copy into one or two moves.
template <class Use>
void with_known_size(std::size_t size, const Use& use) {
  switch (size) {
    case 1: return use(std::integral_constant<std::size_t, 1>{});
    case 4: return use(std::integral_constant<std::size_t, 4>{});
    case 8: return use(std::integral_constant<std::size_t, 8>{});
    case 12: return use(std::integral_constant<std::size_t, 12>{});
    case 24: return use(std::integral_constant<std::size_t, 24>{});
    default: return use(size);
  }
}

/// `gather` without its checks.
template <class Index>
void copy_rows(const View& from, std::span<const Index> rows, std::byte* to, std::size_t to_step) {
  const auto copy = [&](auto size) {
    parallel_for(rows.size(), [=, data = static_cast<const std::byte*>(from.data), step = from.step()](u64 i) {
      std::memcpy(to + i * to_step, data + rows[i] * step, size);
    });
  };
  with_known_size(from.row_size(), copy);
}

}  // namespace meshweld
