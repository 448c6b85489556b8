#include "formats/convert/precision.hpp"

#include <optional>
#include <utility>

#include "mesh/columns.hpp"
#include "mesh/rounding.hpp"
#include "meshweld/weld.hpp"

namespace meshweld::io {
namespace {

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
  const u64 too_large = parallel_find(values.size(), [&](u64 i) { return overflows_float(values[i]); });
  if (too_large != values.size())
    target.fail(message("vertex {} is too large for a float", too_large / positions.components));
  Column narrowed = as_floats(positions);
  const u64 merged = merged_by_narrowing(positions, narrowed);
  if (merged != 0 && !must) return;
  if (const auto move = must ? visible_rounding(mesh) : std::nullopt)
    target.report_loss(message("rounding to float moved vertices {}", *move));
  if (merged != 0) target.report_loss(message("rounding to float moved {} of the vertices onto others", merged));
  positions = std::move(narrowed);
}

}  // namespace meshweld::io
