#include "formats/text/decode.hpp"

#include "base/text.hpp"

namespace meshweld::io {
namespace {

void append_utf8(Array<char>& out, u32 code) {
  if (code < 0x80) {
    out.push_back(static_cast<char>(code));
    return;
  }
  const int more = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out.push_back(static_cast<char>(0xFF80U >> more | code >> (6 * more)));
  for (int k = more - 1; k >= 0; --k) out.push_back(static_cast<char>(0x80U | (code >> (6 * k) & 0x3FU)));
}

Array<char> from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> u32 {
    const u16 value = at + 1 < bytes.size() ? load<u16>(&bytes[at]) : u16{0};
    return big_endian ? __builtin_bswap16(value) : value;
  };
  Array<char> out;
  out.reserve(bytes.size() / 2);
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    u32 code = unit(at);
    if (code >> 10 == 0x36 && unit(at + 2) >> 10 == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3FF) << 10 | (unit(at) & 0x3FF));
    }
    append_utf8(out, code);
  }
  return out;
}

/// Whether the text starts with ASCII whose high bytes, all zero, are at even or at odd places.
bool is_unmarked_utf16(std::string_view bytes, std::size_t high) {
  const std::size_t size = std::min<std::size_t>(bytes.size(), 96) & ~std::size_t{1};
  for (std::size_t at = 0; at < size; at += 2) {
    if (bytes[at + high] != 0 || bytes[at + 1 - high] == 0) return false;
  }
  return size >= 8;
}

std::string_view without_padding(std::string_view bytes) {
  return bytes.substr(0, bytes.find_last_not_of(std::string_view("\0\x1A", 2)) + 1);
}

}  // namespace

void decode_text(Source& source) {
  const std::string_view bytes = source.bytes();
  const bool big_endian = bytes.starts_with("\xFE\xFF") || is_unmarked_utf16(bytes, 0);
  if (big_endian || bytes.starts_with("\xFF\xFE") || is_unmarked_utf16(bytes, 1))
    source.replace(from_utf16(bytes, big_endian));
  if (source.bytes().starts_with("\xEF\xBB\xBF")) source.narrow(source.bytes().substr(3));
}

void trim_padding(Source& source) { source.narrow(without_padding(source.bytes())); }

bool looks_like_text(std::string_view bytes) {
  constexpr std::size_t sample = 1024;
  const std::string_view start = without_padding(bytes.substr(0, sample));
  return !start.empty() && std::ranges::none_of(start, [](char c) { return is_control(c) && !is_space(c); });
}

}  // namespace meshweld::io
