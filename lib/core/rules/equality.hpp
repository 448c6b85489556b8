// Rule 1: equality and order of numbers. All on the bits, so no floating-point mode can flush a denormal.
#pragma once

#include <type_traits>

#include "base/number.hpp"

namespace meshweld {

/// One bit pattern for each value: +0 for both zeros and one positive NaN for all. Never all ones.
template <class T>
MW_INLINE Bits<T> canonical(T value) {
  const auto bits = same_bits<Bits<T>>(value);
  const Bits<T> magnitude = bits & ~Ieee<T>::sign;
  if (magnitude - 1 < Ieee<T>::infinity) return bits;
  return magnitude == 0 ? 0 : Ieee<T>::nan;
}

/// The same for a number of any type.
template <class T>
MW_INLINE u64 equal_bits(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return canonical(value);
  } else {
    return static_cast<u64>(value);
  }
}

/// An unsigned number that sorts as the value does, with NaN last.
template <class T>
MW_INLINE auto ordered(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    const Bits<T> bits = canonical(value);
    return (bits & Ieee<T>::sign) != 0 ? ~bits : bits | Ieee<T>::sign;
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<u64>(static_cast<i64>(value)) ^ Ieee<double>::sign;
  } else {
    return static_cast<u64>(value);
  }
}

}  // namespace meshweld
