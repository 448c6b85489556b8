#include "file/decode.hpp"

#include <utf8.h>

#include <algorithm>
#include <bit>
#include <iterator>

#include "base/text.hpp"

namespace meshweld::io {
namespace {

Array<char> from_utf16(const Source& source, bool big_endian) {
  const std::string_view bytes = source.bytes();
  Array<u16> units(bytes.size() / sizeof(u16));
  std::memcpy(units.data(), bytes.data(), units.size() * sizeof(u16));
  if (big_endian) std::ranges::transform(units, units.begin(), [](u16 unit) { return std::rotl(unit, 8); });

  Array<char> text;
  text.reserve(units.size());
  try {
    utf8::utf16to8(units.begin(), units.end(), std::back_inserter(text));
  } catch (const utf8::exception&) {
    const u64 line = 1 + std::ranges::count(text, '\n');
    fail(ErrorCode::bad_file, "{}:{}: the UTF-16 text has half a character", source.name(), line);
  }
  return text;
}

/// Whether the text starts with ASCII whose high bytes, all zero, are at even or at odd places.
bool is_unmarked_utf16(std::string_view bytes, std::size_t high) {
  const std::size_t size = std::min<std::size_t>(bytes.size(), 96) & ~std::size_t{1};
  for (std::size_t at = 0; at < size; at += 2) {
    if (bytes[at + high] != 0 || bytes[at + 1 - high] == 0) return false;
  }
  return size >= 8;
}

bool is_big_endian_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFE\xFF") || is_unmarked_utf16(bytes, 0);
}

std::string_view without_padding(std::string_view bytes) {
  return bytes.substr(0, bytes.find_last_not_of(std::string_view("\0\x1A", 2)) + 1);
}

}  // namespace

bool is_utf16(std::string_view bytes) {
  return is_big_endian_utf16(bytes) || bytes.starts_with("\xFF\xFE") || is_unmarked_utf16(bytes, 1);
}

void decode_text(Source& source) {
  if (is_utf16(source.bytes())) source.replace(from_utf16(source, is_big_endian_utf16(source.bytes())));
  if (source.bytes().starts_with("\xEF\xBB\xBF")) source.narrow(source.bytes().substr(3));
}

void trim_padding(Source& source) { source.narrow(without_padding(source.bytes())); }

bool looks_like_text(std::string_view bytes) {
  constexpr std::size_t sample = 1024;
  const std::string_view start = without_padding(bytes.substr(0, sample));
  return !start.empty() && std::ranges::none_of(start, [](char c) { return is_control(c) && !is_space(c); });
}

}  // namespace meshweld::io
