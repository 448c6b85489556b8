#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

#include "meshweld/visibility.h"

namespace meshweld {
namespace detail {

MESHWELD_API void* allocate(std::size_t bytes);
MESHWELD_API void deallocate(void* block, std::size_t bytes) noexcept;

template <class T>
struct Allocator {
  using value_type = T;
  Allocator() = default;
  template <class U>
  explicit Allocator(const Allocator<U>& /*other*/) noexcept {}

  T* allocate(std::size_t count) { return static_cast<T*>(detail::allocate(count * sizeof(T))); }
  void deallocate(T* block, std::size_t count) noexcept { detail::deallocate(block, count * sizeof(T)); }
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }
  bool operator==(const Allocator& /*other*/) const noexcept { return true; }
  bool operator!=(const Allocator& /*other*/) const noexcept { return false; }
};

}  // namespace detail

/// A `std::vector` for bulk data. Large ones sit on huge pages, and `Array(n)` and `resize(n)` leave numbers
/// uninitialised: pass a value, as in `Array<int>(n, 0)`, to fill them.
template <class T>
using Array = std::vector<T, detail::Allocator<T>>;

}  // namespace meshweld
