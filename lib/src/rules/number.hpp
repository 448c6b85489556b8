// Rule 1: equality, order and hashing of numbers. All on the bits, so no floating-point mode can flush a denormal.
#pragma once

#include <type_traits>

#include "meshweld/view.hpp"
#include "rules/portable.hpp"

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

/// Folds the high half down after each multiply, because lattice coordinates differ in their high bits alone.
class Hasher {
 public:
  MW_INLINE Hasher& add(u64 word) {
    state_ = (state_ ^ word) * 0x9E3779B97F4A7C15ULL;
    state_ ^= state_ >> 32;
    return *this;
  }
  [[nodiscard]] MW_INLINE u64 wide() const { return state_ * 0xD6E8FEB86659FD93ULL; }
  [[nodiscard]] MW_INLINE u32 finish() const { return static_cast<u32>(wide() >> 32); }

 private:
  u64 state_ = 0x2545F4914F6CDD1DULL;
};

/// Spreads a hash over an even number of slots, 2^33 at most.
MW_INLINE u64 slot_of(u32 hash, u64 slots) { return (hash * (slots >> 1)) >> 31; }

}  // namespace meshweld
