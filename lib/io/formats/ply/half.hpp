// IEEE 754 binary16, which PLY files call "half" or "float16". A mesh holds such numbers as floats.
#pragma once

#include <algorithm>
#include <cmath>

#include "base/number.hpp"

namespace meshweld::io {

struct Half {
  static constexpr int fraction_bits = 10;
  static constexpr int lowest_exponent = -14;  ///< Of a normal number.
  static constexpr int sign = 0x8000;
  static constexpr int infinity = 0x7C00;
  static constexpr int nan = 0x7E00;
  static constexpr double largest = 65504;
};

inline float from_half(u16 bits) {
  const int magnitude = bits & ~Half::sign;
  float value = magnitude == Half::infinity ? INFINITY : NAN;
  if (magnitude < Half::infinity) {
    // Subnormal numbers have the exponent of the smallest normal ones, without their leading 1.
    const int steps_up = std::max((magnitude >> Half::fraction_bits) - 1, 0);
    const int significand = magnitude - (steps_up << Half::fraction_bits);
    value = std::ldexp(static_cast<float>(significand), Half::lowest_exponent + steps_up - Half::fraction_bits);
  }
  return (bits & Half::sign) != 0 ? -value : value;
}

/// Cuts off the digits that do not fit.
inline u16 to_half(double value) {
  const double size = std::abs(value);
  int magnitude = std::isnan(value) ? Half::nan : Half::infinity;
  if (size <= Half::largest) {
    const int exponent = std::max(std::ilogb(size), Half::lowest_exponent);
    const auto significand = static_cast<int>(std::ldexp(size, Half::fraction_bits - exponent));
    magnitude = ((exponent - Half::lowest_exponent) << Half::fraction_bits) + significand;
  }
  return static_cast<u16>(std::signbit(value) ? magnitude | Half::sign : magnitude);
}

inline bool fits_half(double value) { return std::isnan(value) || from_half(to_half(value)) == value; }

}  // namespace meshweld::io
