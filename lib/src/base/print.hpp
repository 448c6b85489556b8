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
