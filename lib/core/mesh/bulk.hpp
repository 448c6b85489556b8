// Making, copying and comparing large arrays on all threads, which also share the page faults.
#pragma once

#include <algorithm>
#include <cstring>

#include "meshweld/array.hpp"
#include "platform/parallel.hpp"
#include "weld/copy_rows.hpp"

namespace meshweld {

/// As many as fill a huge page, at the usual block size.
template <class T>
u64 page_items() {
  return 64 * block_size() / sizeof(T);
}

template <class T>
Array<T> filled(u64 count, T value) {
  Array<T> items(count);
  const auto fill = [&](u64 begin, u64 end) { std::fill(items.data() + begin, items.data() + end, value); };
  parallel_blocks(count, fill, page_items<T>());
  return items;
}

inline void copy_bytes(const void* from, u64 size, void* to) {
  const auto copy = [&](u64 begin, u64 end) {
    std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin, end - begin);
  };
  parallel_blocks(size, copy, page_items<char>());
}

template <class T>
Array<T> copy_of(const Array<T>& items) {
  Array<T> copy(items.size());
  copy_bytes(items.data(), items.size() * sizeof(T), copy.data());
  return copy;
}

template <class T>
bool have_same_bytes(const Array<T>& a, const Array<T>& b) {
  const auto is_same = [&](u64 begin, u64 end) -> int {
    return std::memcmp(a.data() + begin, b.data() + begin, (end - begin) * sizeof(T)) == 0;
  };
  return a.size() == b.size() && std::ranges::count(map_blocks(a.size(), is_same), 0) == 0;
}

/// `table[number]` for each of the numbers.
inline Array<u32> look_up(std::span<const u32> numbers, const Array<u32>& table) {
  Array<u32> found(numbers.size());
  parallel_for(found.size(),
               [to = found.data(), from = numbers.data(), at = table.data()](u64 k) { to[k] = at[from[k]]; });
  return found;
}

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

}  // namespace meshweld
