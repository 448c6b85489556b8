#include "formats/gltf/uri.hpp"

#include <array>
#include <charconv>

#include "base/text.hpp"

namespace meshweld::io {
namespace {

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr std::array<int, 256> digit_values = [] {
  std::array<int, 256> values{};
  values.fill(-1);
  for (int digit = 0; digit < 64; ++digit) values[static_cast<unsigned char>(alphabet[digit])] = digit;
  return values;
}();

}  // namespace

bool is_data_uri(std::string_view uri) { return starts_like(uri, "data:"); }

std::optional<std::string> decode_data_uri(std::string_view uri) {
  const std::size_t comma = uri.find(',');
  if (comma == std::string_view::npos || !uri.substr(0, comma).ends_with(";base64")) return std::nullopt;
  std::string bytes;
  bytes.reserve(uri.size() / 4 * 3);
  unsigned held = 0;
  int bits = 0;
  for (const char c : uri.substr(comma + 1)) {
    if (c == '=' || is_space(c)) continue;
    const int digit = digit_values[static_cast<unsigned char>(c)];
    if (digit < 0) return std::nullopt;
    held = held << 6 | static_cast<unsigned>(digit);
    bits += 6;
    if (bits < 8) continue;
    bits -= 8;
    bytes += static_cast<char>(held >> bits);
  }
  return bytes;
}

std::string encode_data_uri(std::string_view bytes) {
  std::string uri = "data:application/octet-stream;base64,";
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::string_view group = bytes.substr(at, 3);
    unsigned held = 0;
    for (std::size_t k = 0; k < 3; ++k)
      held = held << 8 | (k < group.size() ? static_cast<unsigned char>(group[k]) : 0U);
    for (std::size_t k = 0; k < 4; ++k) uri += k <= group.size() ? alphabet[held >> (18 - 6 * k) & 63] : '=';
  }
  return uri;
}

std::optional<std::string> uri_to_path(std::string_view uri) {
  if (uri.find(':') < uri.find('/') || uri.starts_with("//")) return std::nullopt;
  std::string path;
  for (std::size_t at = 0; at < uri.size(); ++at) {
    unsigned code = 0;
    const char* digits = uri.data() + at + 1;
    const bool escaped =
        uri[at] == '%' && at + 2 < uri.size() && std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    path += escaped ? static_cast<char>(code) : uri[at];
    at += escaped ? 2 : 0;
  }
  if (path.find('\0') != std::string_view::npos) return std::nullopt;
  return path;
}

std::string path_to_uri(std::string_view path) {
  std::string uri;
  for (const char c : path) {
    const auto code = static_cast<unsigned char>(c);
    if (digit_values[code] >= 0 ? c != '+' : std::string_view("-._~").find(c) != std::string_view::npos) {
      uri += c;
    } else {
      uri += {'%', "0123456789ABCDEF"[code / 16], "0123456789ABCDEF"[code % 16]};
    }
  }
  return uri;
}

}  // namespace meshweld::io
