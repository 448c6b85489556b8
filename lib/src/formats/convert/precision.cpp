#include "formats/convert/precision.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "mesh/columns.hpp"
#include "meshweld/weld.hpp"

namespace meshweld::io {
namespace {

bool overflows(double value) { return is_finite(value) && std::abs(value) >= 0x1.ffffffp127; }

}  // namespace

float narrow(double value) {
  constexpr double largest = std::numeric_limits<float>::max();
  if (overflows(value))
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

namespace {

bool keeps_all_digits(const Column& column) {
  const auto values = column.values<double>();
  std::atomic<bool> kept = true;
  parallel_blocks(values.size(), [&](u64 begin, u64 end) {
    if (kept && !std::all_of(values.data() + begin, values.data() + end, keeps_digits)) kept = false;
  });
  return kept;
}

u64 count_distinct(const Column& positions) {
  Array<u32> remap(positions.rows());
  return weld_into({positions.view()}, {remap.data()}, {.execution = on_this_cpu()});
}

/// How many positions narrowing moves onto others.
u64 merged_by_narrowing(const Column& wide, const Column& narrowed) {
  const u64 left = count_distinct(narrowed);
  return left == wide.rows() ? 0 : count_distinct(wide) - left;
}

}  // namespace

Column as_floats(const Column& column) {
  if (column.type != Scalar::float64) return reshape_items(column, Scalar::float32);
  const auto values = column.values<double>();
  Column out = column_like(column, Scalar::float32, column.components, column.view().count);
  out.offsets = column.offsets;
  parallel_for(values.size(), [=, to = out.values<float>()](u64 i) { to[i] = narrow(values[i]); });
  return out;
}

void narrow_if_lossless(Column& column) {
  if (column.type == Scalar::float64 && keeps_all_digits(column)) column = as_floats(column);
}

void fit_precision(Mesh& mesh, const Target& target, Storage storage) {
  Column& positions = mesh.positions;
  const Precision asked = target.options.precision;
  if (asked == Precision::float64) {
    if (storage == Storage::only_float)
      target.fail("this format holds only floats, not doubles", ErrorCode::invalid_argument);
    if (positions.type != Scalar::float64) positions = reshape_items(positions, Scalar::float64);
    return;
  }
  if (positions.type == Scalar::float32) return;
  const bool must = asked == Precision::float32 || storage == Storage::only_float;
  if (!must && (storage == Storage::text || !origin_of(mesh).text || !keeps_all_digits(positions))) return;

  const auto values = positions.values<double>();
  if (const u64 at = parallel_find(values.size(), [&](u64 i) { return overflows(values[i]); }); at != values.size()) {
    target.fail("vertex " + std::to_string(at / positions.components) + " is too large for a float");
  }
  Column narrowed = as_floats(positions);
  const u64 merged = merged_by_narrowing(positions, narrowed);
  if (merged != 0 && !must) return;
  if (merged != 0) target.warn("rounding to float moved " + std::to_string(merged) + " of the vertices onto others");
  positions = std::move(narrowed);
}

}  // namespace meshweld::io
