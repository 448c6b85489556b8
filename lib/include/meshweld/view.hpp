#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <type_traits>
#include <utility>

#include "meshweld/error.hpp"

namespace meshweld {

/// The most vertices that one call takes. Indices are 32-bit, and the largest value is `no_index`.
inline constexpr std::uint64_t max_vertices = 0xFFFFFFFEU;

/// Stands where there is no vertex or value to point at.
inline constexpr std::uint32_t no_index = 0xFFFFFFFFU;

enum class Scalar : std::uint8_t { int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64 };

constexpr std::size_t size_of(Scalar type) {
  switch (type) {
    case Scalar::int8:
    case Scalar::uint8: return 1;
    case Scalar::int16:
    case Scalar::uint16: return 2;
    case Scalar::int32:
    case Scalar::uint32:
    case Scalar::float32: return 4;
    default: return 8;
  }
}

template <class T>
constexpr Scalar scalar_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "a view holds integers, floats or doubles");
  if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? Scalar::float32 : Scalar::float64;
  } else {
    constexpr int width = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
    return static_cast<Scalar>(2 * width + (std::is_signed_v<T> ? 0 : 1));
  }
}

/// `count` rows of `components` numbers each, in memory that the caller owns. Host memory needs no alignment.
struct View {
  const void* data = nullptr;
  std::uint64_t count = 0;
  Scalar type = Scalar::float32;
  std::uint32_t components = 3;
  std::size_t stride = 0;  ///< Bytes from one row to the next; 0 means packed.

  [[nodiscard]] constexpr std::size_t row_size() const { return components * size_of(type); }
  [[nodiscard]] constexpr std::size_t step() const { return stride != 0 ? stride : row_size(); }
};

/// A view that starts at `first`, as in `view_of(&vertices[0].x, vertices.size(), 3, sizeof(Vertex))`.
template <class T>
constexpr View view_of(const T* first, std::uint64_t count, std::uint32_t components, std::size_t stride = 0) {
  return {first, count, scalar_of<T>(), components, stride};
}

namespace detail {

/// Whether `Probe<T>` is well formed.
template <template <class> class Probe, class T, class = void>
inline constexpr bool has = false;
template <template <class> class Probe, class T>
inline constexpr bool has<Probe, T, std::void_t<Probe<T>>> = true;

template <class Member>
using IfNumber = std::enable_if_t<std::is_arithmetic_v<std::remove_reference_t<Member>>>;

// clang-format off
template <class T> using NumberY = IfNumber<decltype(T::y)>;
template <class T> using NumberZ = IfNumber<decltype(T::z)>;
template <class T> using NumberW = IfNumber<decltype(T::w)>;
template <class T> using NumberR = IfNumber<decltype(T::r)>;
template <class T> using NumberA = IfNumber<decltype(T::a)>;
template <class T> using TupleSize = decltype(std::tuple_size<T>::value);
// clang-format on

/// The element of a contiguous range. A template that names it takes no other type.
template <class Range, class = decltype(std::size(std::declval<const Range&>()))>
using RowOf = std::remove_cv_t<std::remove_reference_t<decltype(*std::data(std::declval<const Range&>()))>>;

/// A view of `count` rows that lie `stride` bytes apart. `first` may be null if there are none.
template <class Row>
View view_of_rows(const Row* first, std::uint64_t count, std::size_t stride) {
  static_assert(std::is_trivially_copyable_v<Row>, "a row has to hold its numbers itself");
  const auto starting_at = [&](const auto* number, std::uint32_t components) {
    return view_of(number, count, components, stride);
  };
  if constexpr (std::is_arithmetic_v<Row>) {
    return starting_at(first, 1);
  } else if constexpr (has<NumberY, Row>) {
    return starting_at(count != 0 ? &first->x : nullptr, 2U + has<NumberZ, Row> + has<NumberW, Row>);
  } else if constexpr (has<NumberR, Row>) {
    return starting_at(count != 0 ? &first->r : nullptr, 3U + has<NumberA, Row>);
  } else {
    static_assert(std::is_array_v<Row> || has<TupleSize, Row>,
                  "a row has to be a number, an array, or a vector with x, y or r, g, b");
    return starting_at(count != 0 ? std::data(*first) : nullptr, sizeof(Row) / sizeof(RowOf<Row>));
  }
}

}  // namespace detail

/// A view of a contiguous range, such as a `std::vector`, with a row for each element. An element is a number, an array
/// of numbers, or a vector with adjacent `x, y, z, w` or `r, g, b, a`, such as GLM's.
template <class Range, class = detail::RowOf<Range>>
View view_of(const Range& rows) {
  return detail::view_of_rows(std::data(rows), std::size(rows), sizeof(detail::RowOf<Range>));
}

/// The same for one member of each element, as in `view_of(vertices, &Vertex::position)`.
template <class Range, class Member, class Struct, class = detail::RowOf<Range>>
View view_of(const Range& structs, Member Struct::*member) {
  const Member* first = std::size(structs) != 0 ? &(std::data(structs)->*member) : nullptr;
  return detail::view_of_rows(first, std::size(structs), sizeof(detail::RowOf<Range>));
}

/// A view of a flat range of numbers, as in `view_of(xyz, 3)`. Throws `invalid_argument` unless they make whole rows.
template <class Range, class = detail::RowOf<Range>>
View view_of(const Range& numbers, std::uint32_t components) {
  if (components == 0 || std::size(numbers) % components != 0)
    throw Error(ErrorCode::invalid_argument, "the numbers do not make whole rows");
  return view_of(std::data(numbers), std::size(numbers) / components, components);
}

}  // namespace meshweld
