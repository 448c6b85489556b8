// ASCII string helpers that no locale can change.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/message.hpp"

namespace meshweld {

inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v'; }
inline bool is_space(char c) { return c == '\n' || is_blank(c); }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7F'; }
inline char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }

inline std::string lower(std::string_view text) {
  std::string out(text);
  for (char& c : out) c = lower(c);
  return out;
}

/// Equal but for case.
inline bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return lower(x) == lower(y); });
}

inline bool starts_like(std::string_view text, std::string_view start) {
  return same_word(text.substr(0, start.size()), start);
}

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::any_of(choices, [&](std::string_view choice) { return same_word(word, choice); });
}

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

/// Removes the first word from `text` and returns it.
inline std::string_view take_word(std::string_view& text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  const std::string_view word = text.substr(0, std::ranges::find_if(text, is_space) - text.begin());
  text.remove_prefix(word.size());
  return word;
}

inline std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (auto word = take_word(text); !word.empty(); word = take_word(text)) words.push_back(word);
  return words;
}

inline std::string join(const std::vector<std::string>& items, std::string_view separator = ", ") {
  std::string out;
  for (const std::string& item : items) out.append(&item == items.data() ? "" : separator).append(item);
  return out;
}

/// Such as "1 byte" or "2 bytes".
inline std::string count_with_noun(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

inline void add_once(std::vector<std::string>& items, const std::string& item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(item);
}

/// Text that cannot end a line of a file.
inline std::string one_line(std::string text) {
  std::ranges::replace_if(
      text, [](char c) { return is_control(c) && c != '\t'; }, ' ');
  return text;
}

/// A short piece of a user's file, for a message.
inline std::string quote(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown(text.substr(0, longest));
  std::ranges::replace_if(shown, is_control, '?');
  return "'" + shown + (text.size() > longest ? "...'" : "'");
}

/// 1234567 as "1,234,567".
std::string with_commas(std::uint64_t number);

/// A number with so many significant digits at most.
std::string rounded(double number, int digits);

/// As in "(1, 2.5, 0)".
std::string point_text(const std::array<double, 3>& point);

}  // namespace meshweld
