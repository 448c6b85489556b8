#include "console.hpp"

#include <array>
#include <charconv>
#include <cstdio>

#include "io/file/output_file.hpp"

namespace meshweld::app {
namespace {

/// The length of the printable UTF-8 character that `text` starts with, or 0.
std::size_t printable_length(std::string_view text) {
  const auto byte = [&](std::size_t at) { return at < text.size() ? static_cast<unsigned char>(text[at]) : 0U; };
  if (byte(0) < 0x80) return byte(0) >= ' ' && byte(0) != 0x7F ? 1 : 0;
  if (byte(0) < 0xC2 || byte(0) > 0xF4 || (byte(0) == 0xC2 && byte(1) < 0xA0)) return 0;
  const std::size_t length = byte(0) < 0xE0 ? 2 : byte(0) < 0xF0 ? 3 : 4;
  for (std::size_t at = 1; at < length; ++at) {
    if (byte(at) >> 6 != 2) return 0;
  }
  return length;
}

}  // namespace

void print_data(std::string_view text) { io::OutputFile("-").write(text); }

void print_line(std::string_view text) {
  std::string line;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    const auto code = static_cast<unsigned char>(text[0]);
    line += length != 0 ? std::string(text.substr(0, length))
                        : std::string{'\\', 'x', "0123456789abcdef"[code / 16], "0123456789abcdef"[code % 16]};
    text.remove_prefix(length != 0 ? length : 1);
  }
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string rounded(double number, int digits) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number, std::chars_format::general, digits).ptr};
}

}  // namespace meshweld::app
