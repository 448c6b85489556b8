#include "mesh/floats.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include "base/text.hpp"
#include "mesh/columns.hpp"

namespace meshweld {

bool overflows_float(double value) { return is_finite(value) && std::abs(value) >= 0x1.ffffffp127; }

std::optional<u64> first_too_large_for_float(const Column& column) {
  const auto values = column.values<double>();
  const u64 first = parallel_find(values.size(), [&](u64 i) { return overflows_float(values[i]); });
  return first != values.size() ? std::optional(first / column.components) : std::nullopt;
}

float narrow(double value) {
  constexpr double largest = std::numeric_limits<float>::max();
  if (overflows_float(value))
    return value < 0 ? -std::numeric_limits<float>::infinity() : std::numeric_limits<float>::infinity();
  return static_cast<float>(is_finite(value) ? std::clamp(value, -largest, largest) : value);
}

bool keeps_digits(double value) {
  const double narrowed = narrow(value);
  if (narrowed == value || std::isnan(value)) return true;
  // The usual case without any text: the float, rounded to some number of decimals, is the value.
  const double error = std::abs(narrowed - value);
  for (double scale = 1e3; scale <= 1e12 && error * scale < 0.5; scale *= 1e3) {
    if (std::nearbyint(narrowed * scale) / scale == value) return true;
  }
  std::array<char, 32> text{};
  char* end = std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr;
  const auto digits = std::count_if(text.begin(), std::find(text.begin(), end, 'e'), is_digit);
  end = std::to_chars(text.begin(), text.end(), narrowed, std::chars_format::scientific, static_cast<int>(digits) - 1)
            .ptr;
  double back = 0;
  std::from_chars(text.begin(), end, back);
  return back == value;
}

bool keeps_all_digits(const Column& column) {
  const auto values = column.values<double>();
  std::atomic<bool> kept = true;
  parallel_blocks(values.size(), [&](u64 begin, u64 end) {
    if (kept && !std::all_of(values.data() + begin, values.data() + end, keeps_digits)) kept = false;
  });
  return kept;
}

Column as_floats(const Column& column) {
  if (column.type != Scalar::float64) return reshape_items(column, Scalar::float32);
  const auto values = column.values<double>();
  Column out = column_like(column, Scalar::float32, column.components, column.view().count);
  out.offsets = column.offsets;
  parallel_for(values.size(), [=, to = out.values<float>()](u64 i) { to[i] = narrow(values[i]); });
  return out;
}

bool narrows_without_loss(const Column& column) { return column.type == Scalar::float64 && keeps_all_digits(column); }

}  // namespace meshweld
