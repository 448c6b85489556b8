#pragma once

#include <array>
#include <cstring>
#include <span>
#include <string>

#include "base/text.hpp"
#include "file/source.hpp"
#include "mesh/parts.hpp"
#include "rules/equality.hpp"

namespace meshweld::io {

/// Reads words and numbers from whole lines of a source. It sees '\n' at the end of every line, the last too, however
/// the file ends its lines, so no inner loop has to watch for the end of the bytes.
class Scanner {
 public:
  /// With `obj_syntax`, a backslash joins a line to the next and '#' ends one.
  Scanner(const Source& source, Range range, bool obj_syntax = false);
  Scanner(const Scanner&) = delete;
  Scanner& operator=(const Scanner&) = delete;
  ~Scanner() = default;

  [[nodiscard]] bool done() const { return at_ >= end_; }
  [[nodiscard]] u64 offset() const { return offset_ + (at_ - begin_); }
  [[nodiscard]] char peek(int ahead = 0) const { return at_[ahead]; }
  void skip(int count = 1) { at_ += count; }

  void skip_blanks() {
    if (*at_ == ' ') ++at_;
    while (*at_ <= ' ' && is_blank(*at_)) ++at_;
  }

  /// Skips line ends too, and returns whether any text is left.
  bool skip_space() {
    while (at_ < end_ && is_space(*at_)) ++at_;
    return !done();
  }

  /// Skips blanks, and returns whether the line holds more.
  bool more() {
    skip_blanks();
    return *at_ != '\n' && *at_ != comment_;
  }

  /// Moves past the end of the line, and returns what was left of it.
  std::string_view rest_of_line() {
    const char* from = at_;
    if (*at_ != '\n') at_ = static_cast<const char*>(std::memchr(at_, '\n', end_ - at_));
    return {from, static_cast<std::size_t>(at_++ - from)};
  }

  /// The next word of the line, which is not consumed.
  [[nodiscard]] std::string_view peek_word() const {
    const char* to = at_;
    while (!is_space(*to)) ++to;
    return {at_, static_cast<std::size_t>(to - at_)};
  }

  std::string_view word() {
    const std::string_view found = peek_word();
    at_ += found.size();
    return found;
  }

  [[nodiscard]] bool ends_word(char c) const { return c == ' ' || is_space(c) || c == comment_; }

  /// The correctly rounded double of the next word.
  double number() {
    const char* p = at_;
    double value = 0;
    if (!short_decimal(p, value) || !is_space(*p)) return any_number();
    at_ = p;
    return value;
  }

  /// The usual lines, read without a store to this scanner in between: a keyword of one letter, and three short
  /// decimals or three positive indices, each after one space. Returns how many of them it has read, up to the room.
  template <class T>
  std::size_t plain_triples(char keyword, std::span<std::array<T, 3>> room) {
    const char* line = at_;
    const char* const end = end_;
    std::size_t count = 0;
    for (; count < room.size() && line < end && *line == keyword; ++count) {
      const char* p = line + 1;
      std::array<T, 3>& values = room[count];
      if (!plain_number(p, values[0]) || !plain_number(p, values[1]) || !plain_number(p, values[2])) break;
      if (*p == '\r') ++p;
      if (*p != '\n') break;
      line = p + 1;
    }
    at_ = line;
    return count;
  }

  /// An optional sign and up to 18 digits, whatever follows them. Consumes nothing if there are none.
  bool integer(i64& value) {
    const char* p = at_;
    const bool negative = *p == '-';
    if (negative || *p == '+') ++p;
    const char* first = p;
    u64 digits = 0;
    take_digits(p, digits);
    if (p == first || p - first > 18) return false;
    value = negative ? -static_cast<i64>(digits) : static_cast<i64>(digits);
    at_ = p;
    return true;
  }

  [[noreturn]] void fail(const std::string& cause) const { source_.fail_at_line(offset(), cause); }

  /// Bytes past the last line that may be loaded.
  static constexpr u64 slack = 16;

 private:
  static constexpr std::array<double, 16> powers_of_ten{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                        1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

  /// How many of eight characters are digits, before the first that is none.
  MW_INLINE static int count_digits(u64 text) {
    constexpr u64 ones = 0x0101010101010101ULL;
    const u64 values = text ^ (ones * '0');
    return std::countr_zero(((values + ones * 0x76) | values) & (ones * 0x80)) / 8;
  }

  /// The number that the first one to eight characters spell.
  MW_INLINE static u64 value_of_digits(u64 text, int count) {
    u64 word = text << (64 - 8 * count) & 0x0F0F0F0F0F0F0F0FULL;
    word = (word * (10 * 0x100 + 1)) >> 8 & 0x00FF00FF00FF00FFULL;
    word = (word * (100 * 0x10000 + 1)) >> 16 & 0x0000FFFF0000FFFFULL;
    return (word * (10000 * 0x100000000ULL + 1)) >> 32;
  }

  /// Appends a run of digits to `value`, eight at a time and without a branch on how many there are.
  MW_INLINE static void take_digits(const char*& p, u64& value) {
    static constexpr std::array<u64, 9> scale{1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000};
    for (int count = 8; count == 8 && is_digit(*p); p += count) {
      const u64 text = load<u64>(p);
      count = count_digits(text);
      value = value * scale[count] + value_of_digits(text, count);
    }
  }

  MW_INLINE static bool plain_number(const char*& p, double& value) { return *p++ == ' ' && short_decimal(p, value); }

  MW_INLINE static bool plain_number(const char*& p, u32& index) {
    if (*p++ != ' ') return false;
    const char* first = p;
    u64 digits = 0;
    take_digits(p, digits);
    index = static_cast<u32>(digits);
    return digits != 0 && p - first <= 9;
  }

  /// Up to 15 digits and their power of ten are exact doubles, so one division rounds correctly.
  MW_INLINE static bool short_decimal(const char*& p, double& value) {
    const bool negative = *p == '-';
    p += negative ? 1 : 0;
    const char* first = p;
    u64 digits = 0;
    for (; is_digit(*p); ++p) digits = digits * 10 + (*p - '0');
    std::ptrdiff_t count = p - first;
    std::ptrdiff_t decimals = 0;
    if (*p == '.') {
      first = ++p;
      take_digits(p, digits);
      decimals = p - first;
      count += decimals;
    }
    if (count == 0 || count > 15) return false;
    const double magnitude = static_cast<double>(static_cast<i64>(digits)) / powers_of_ten[decimals];
    value = same_bits<double>(same_bits<u64>(magnitude) | u64{negative} << 63);
    return true;
  }

  double any_number();

  const Source& source_;
  std::string copy_;  ///< Holds the text where it had to be tidied.
  u64 offset_;
  const char* begin_;
  const char* end_;
  const char* at_;
  char comment_;
};

}  // namespace meshweld::io
