#include "base/text.hpp"

namespace meshweld {

std::string with_commas(std::uint64_t number) {
  std::string text = std::to_string(number);
  for (std::size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string rounded(double number, int digits) { return message("{:.{}g}", number, digits); }

std::string point_text(const std::array<double, 3>& point) {
  return message("({:.7g}, {:.7g}, {:.7g})", point[0], point[1], point[2]);
}

}  // namespace meshweld
