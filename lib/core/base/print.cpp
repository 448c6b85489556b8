#include "base/print.hpp"

namespace meshweld {
namespace {

template <class T>
char* print_any(char* out, T value) {
  if (std::isnan(value)) return print(out, "nan");
  // Above 2^24 or 2^53, fixed notation would spell out digits that are not needed.
  constexpr T large = sizeof(T) == 4 ? T(1e7) : T(1e15);
  const bool plain = value == 0 || (std::abs(value) >= T(1e-6) && std::abs(value) < large);
  return std::to_chars(out, out + longest_number, value,
                       plain ? std::chars_format::fixed : std::chars_format::scientific)
      .ptr;
}

}  // namespace

char* print(char* out, float value) { return print_any(out, value); }

char* print(char* out, double value) {
  // Most doubles here came from text with at most six decimals. Up to 15 digits, only one decimal gives a double.
  const double magnitude = std::abs(value);
  const double millionths = std::nearbyint(magnitude * 1e6);
  if (!(magnitude < 1e9) || millionths / 1e6 != magnitude) return print_any(out, value);
  const auto digits = static_cast<u64>(millionths);
  *out = '-';
  out = print(out + (std::signbit(value) ? 1 : 0), static_cast<u32>(digits / 1'000'000));
  const auto fraction = static_cast<u32>(digits % 1'000'000);
  if (fraction == 0) return out;
  *out = '.';
  const u64 decimals = spread_digits(100 * fraction);
  store(out + 1, decimals | eight_zeros);
  return out + 9 - std::countl_zero(decimals) / 8;
}

}  // namespace meshweld
