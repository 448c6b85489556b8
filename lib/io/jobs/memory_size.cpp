#include <charconv>
#include <cmath>

#include "base/message.hpp"
#include "base/text.hpp"
#include "meshweld/weld_file.hpp"

namespace meshweld {

u64 parse_memory_size(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  std::string unit = lower(trim(text.substr(end - text.data())));
  constexpr std::string_view prefixes = "kmgt";
  const std::size_t prefix = unit.empty() ? std::string_view::npos : prefixes.find(unit.front());
  if (prefix != std::string_view::npos) {
    constexpr int bits_for_each_prefix = 10;
    number = std::ldexp(number, bits_for_each_prefix * static_cast<int>(prefix + 1));
    unit.erase(0, unit.substr(1) == "ib" ? 2 : 1);
  }
  constexpr double largest = 0x1p63;
  if (error != std::errc() || !(unit.empty() || unit == "b") || !(number >= 1 && number <= largest))
    fail(ErrorCode::invalid_argument, "`memory_limit` takes a size such as 512M or 8G, not {}", quote(text));
  return static_cast<u64>(number);
}

}  // namespace meshweld
