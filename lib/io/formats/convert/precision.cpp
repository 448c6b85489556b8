#include "formats/convert/precision.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "mesh/columns.hpp"
#include "mesh/parts.hpp"
#include "mesh/rounding.hpp"
#include "meshweld/weld.hpp"
#include "rules/bounds.hpp"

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

// A move shows if it is more than either of these shares.
constexpr double visible_share_of_edge = 1e-3;
constexpr double visible_share_of_diagonal = 1e-5;

/// The mean of the triangles' first edges, or without triangles, the spacing of points that cover a surface.
double typical_edge_length(const Mesh& mesh, double diagonal) {
  const Positions positions(mesh.positions.view());
  const u32* indices = mesh.faces.indices.data();
  const u64 faces = mesh.faces.size();
  double sum = 0;
  for (u64 f = 0; f < faces; ++f) {
    const double edge = length(positions[indices[3 * f + 1]] - positions[indices[3 * f]]);
    if (is_finite(edge)) sum += edge;
  }
  if (sum > 0) return sum / static_cast<double>(faces);
  return diagonal / std::sqrt(static_cast<double>(mesh.vertex_count()));
}

/// Without the vertices that nothing uses, unless all are such.
Bounds bounds_of_what_shows(const Mesh& mesh) {
  const Positions positions(mesh.positions.view());
  Extent<double> used;
  for (const ElementKind& kind : element_kinds) {
    for (const u32 vertex : (mesh.*kind.elements).indices) used.add(positions[vertex], 0);
  }
  return used.count != 0 ? used.finish() : bounds(mesh.positions.view(), on_this_cpu());
}

bool floats_would_show(const Mesh& mesh, double diagonal) {
  const double visible =
      std::min(visible_share_of_edge * typical_edge_length(mesh, diagonal), visible_share_of_diagonal * diagonal);
  const std::span<const double> values = mesh.positions.values<double>();
  const auto moves = [&](u64 i) { return std::abs(narrow(values[i]) - values[i]) > visible; };
  return parallel_find(values.size(), moves) != values.size();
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

std::optional<std::array<double, 3>> move_to_local_origin(Mesh& mesh, double largest) {
  const bool has_floats = mesh.positions.type == Scalar::float32;
  if (has_floats && !is_finite(largest)) return std::nullopt;
  const double farthest = largest_coordinate(bounds(mesh.positions.view(), on_this_cpu()));
  if (has_floats && farthest <= largest) return std::nullopt;
  const Bounds box = bounds_of_what_shows(mesh);
  if (box.empty()) return std::nullopt;
  const Vec3<double> low{box.min[0], box.min[1], box.min[2]};
  const Vec3<double> high{box.max[0], box.max[1], box.max[2]};
  const Vec3<double> centre = (low + high) / 2;
  const double diagonal = length(high - low);
  // Many programs hold a translation in floats.
  const std::array<double, 3> origin{narrow(centre.x), narrow(centre.y), narrow(centre.z)};
  if (!is_finite(origin[0] + origin[1] + origin[2])) return std::nullopt;

  const bool is_far = diagonal > 0 && length(centre) > diagonal;
  if (farthest <= largest && (!is_far || !floats_would_show(mesh, diagonal))) return std::nullopt;
  if (has_floats) mesh.positions = reshape_items(mesh.positions, Scalar::float64);
  const std::span<double> values = mesh.positions.values<double>();
  parallel_for(values.size(), [&](u64 i) { values[i] -= origin[i % 3]; });
  return origin;
}

}  // namespace meshweld::io
