// Numbers as text. Each function writes at most `longest_number` bytes, and returns the end.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "platform/portable.hpp"

namespace meshweld {

inline constexpr std::size_t longest_number = 32;

template <class T>
requires std::is_integral_v<T>
char* print(char* out, T value) { return std::to_chars(out, out + longest_number, value).ptr; }

/// The eight digits of a number below 10^8, one in each byte and the first in the lowest. Each division halves all
/// lanes of the word at once.
MW_INLINE u64 spread_digits(u32 value) {
  const u64 fours = value / 10'000 | u64{value % 10'000} << 32;
  const u64 hundreds = fours * 10'486 >> 20 & 0x0000007F0000007FULL;
  const u64 twos = hundreds | (fours - 100 * hundreds) << 16;
  const u64 tens = twos * 103 >> 10 & 0x000F000F000F000FULL;
  return tens | (twos - 10 * tens) << 8;
}

inline constexpr u64 eight_zeros = 0x3030303030303030ULL;

inline char* print(char* out, u64 value) {
  if (value >= 100'000'000) return std::to_chars(out, out + longest_number, value).ptr;
  const u64 digits = spread_digits(static_cast<u32>(value));
  const int leading_zeros = std::countr_zero(digits | u64{1} << 56) / 8;
  store(out, (digits | eight_zeros) >> 8 * leading_zeros);
  return out + 8 - leading_zeros;
}

inline char* print(char* out, u32 value) { return print(out, u64{value}); }

/// The fewest digits that give the value back, without an exponent unless the value is very small or very large.
char* print(char* out, double value);
char* print(char* out, float value);

inline char* print(char* out, std::string_view text) {
  std::memcpy(out, text.data(), text.size());
  return out + text.size();
}

template <class T>
std::string to_text(T value) {
  std::array<char, longest_number> text{};
  return {text.data(), print(text.data(), value)};
}

}  // namespace meshweld
