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
  if (!must && (storage == Storage::text || !origin_of(mesh).text)) return;

  const Narrowing* of_whole = target.window != nullptr ? &target.window->narrowing : nullptr;
  if (!must && !(of_whole != nullptr ? of_whole->keeps_all_digits : keeps_all_digits(positions))) return;
  if (const auto vertex = of_whole != nullptr ? of_whole->first_too_large : first_too_large_for_float(positions))
    target.fail(message("vertex {} is too large for a float", *vertex));
  Column narrowed = as_floats(positions);
  const u64 merged = of_whole != nullptr ? of_whole->merged : merged_by_narrowing(positions, narrowed);
  if (merged != 0 && !must) return;
  if (must) {
    const std::optional<std::string> move = of_whole != nullptr ? of_whole->visible : visible_rounding(mesh);
    if (move) target.report_loss(message("rounding to float moved vertices {}", *move));
  }
  if (merged != 0) target.report_loss(message("rounding to float moved {} of the vertices onto others", merged));
  positions = std::move(narrowed);
}

}  // namespace meshweld::io
