// What the headers that compile as C++17 take from C++20 where they have it. No exported call names these types, so one
// library serves both standards.
#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

#if __cplusplus > 201703L || (defined(_MSVC_LANG) && _MSVC_LANG > 201703L)

#include <ranges>
#include <span>

namespace meshweld::detail {

namespace ranges = std::ranges;

template <class T>
using Span = std::span<T>;

}  // namespace meshweld::detail

#else

namespace meshweld::detail {

namespace ranges = std;

/// As a `std::span`, it is made from a contiguous range, such as a vector, or from `{pointer, count}`.
template <class T>
class Span {
  template <class Range>
  using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;

 public:
  constexpr Span() = default;
  constexpr Span(T* first, std::size_t count) : data_(first), size_(count) {}
  template <class Range, class = std::enable_if_t<std::is_same_v<ElementOf<Range>, T> ||
                                                  std::is_same_v<const ElementOf<Range>, T> > >
  constexpr Span(Range&& range) : Span(std::data(range), std::size(range)) {}  // NOLINT(bugprone-forwarding-*)

  [[nodiscard]] constexpr T* data() const { return data_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace meshweld::detail

#endif
