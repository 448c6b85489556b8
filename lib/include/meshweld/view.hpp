#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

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

}  // namespace meshweld
