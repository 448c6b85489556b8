#include "core/text.hpp"

#include <charconv>

namespace meshweld {

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string rounded(double number, int digits) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.begin(), text.end(), number, std::chars_format::general, digits).ptr};
}

std::string point_text(const std::array<double, 3>& point) {
  return "(" + rounded(point[0], 7) + ", " + rounded(point[1], 7) + ", " + rounded(point[2], 7) + ")";
}

}  // namespace meshweld
