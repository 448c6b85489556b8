// Making, copying and comparing large arrays on all threads, which also share the page faults.
#pragma once

#include <cstring>

#include "meshweld/array.hpp"
#include "platform/parallel.hpp"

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

}  // namespace meshweld
