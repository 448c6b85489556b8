// The bits of floating-point numbers, and scalar types that are known only at run time.
#pragma once

#include <cmath>
#include <limits>
#include <type_traits>

#include "meshweld/view.hpp"
#include "platform/portable.hpp"

namespace meshweld {

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, u32, u64>;

template <class T>
struct Ieee {
  static constexpr int fraction = sizeof(T) == 4 ? 23 : 52;
  static constexpr Bits<T> sign = Bits<T>{1} << (8 * sizeof(T) - 1);
  static constexpr Bits<T> infinity = (sign - 1) >> fraction << fraction;
  static constexpr Bits<T> nan = infinity | Bits<T>{1} << (fraction - 1);
};

template <class T>
MW_INLINE bool is_finite(T value) {
  return (same_bits<Bits<T>>(value) & ~Ieee<T>::sign) < Ieee<T>::infinity;
}

/// The nearest value of a type, given a number that is no NaN.
template <class T>
MW_INLINE T rounded_to(double value) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value);
  } else {
    constexpr T highest = std::numeric_limits<T>::max();
    constexpr T lowest = std::numeric_limits<T>::lowest();
    if (value >= static_cast<double>(highest)) return highest;
    return value <= static_cast<double>(lowest) ? lowest : static_cast<T>(round(value));
  }
}

/// Calls `use` with a zero of the C++ type that `type` names.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <class Use>
MW_INLINE auto with_type(Scalar type, Use use) {
  if (type == Scalar::float32) return use(float{});
  switch (type) {
    case Scalar::int8: return use(std::int8_t{});
    case Scalar::uint8: return use(u8{});
    case Scalar::int16: return use(std::int16_t{});
    case Scalar::uint16: return use(u16{});
    case Scalar::int32: return use(std::int32_t{});
    case Scalar::uint32: return use(u32{});
    case Scalar::int64: return use(i64{});
    case Scalar::uint64: return use(u64{});
    default: return use(double{});
  }
}

}  // namespace meshweld
