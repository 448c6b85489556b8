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

void refuse_overflow(MeshRows& rows, const Target& target) {
  const std::vector<double> too_large = rows.measure(Rows::vertices, [](const Mesh& block, u64 first_vertex) {
    const std::optional<u64> vertex = first_too_large_for_float(block.positions);
    return vertex ? std::vector{static_cast<double>(first_vertex + *vertex)} : std::vector<double>();
  });
  if (!too_large.empty()) target.fail(message("vertex {} is too large for a float", static_cast<u64>(too_large[0])));
}

void report_visible_rounding(MeshRows& rows, const Target& target) {
  const double edge = rows.short_edge();
  const std::vector<double> moves = rows.measure(Rows::vertices, [&](const Mesh& block, u64 /*first_vertex*/) {
    return std::vector{largest_visible_rounding(block.positions, edge)};
  });
  if (const std::optional<std::string> move = describe_rounding(std::ranges::max(moves), edge))
    target.report_loss(message("rounding to float moved vertices {}", *move));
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

Scalar choose_precision(MeshRows& rows, const Target& target, Storage storage) {
  const Precision asked = target.options.precision;
  if (asked == Precision::float64) {
    if (storage == Storage::only_float)
      target.fail("this format holds only floats, not doubles", ErrorCode::invalid_argument);
    return Scalar::float64;
  }
  if (rows.outline().positions.type == Scalar::float32) return Scalar::float32;
  const bool must = asked == Precision::float32 || storage == Storage::only_float;
  const bool may = storage != Storage::text && origin_of(rows.outline()).text;
  const auto keeps_digits = [](const Mesh& block) { return keeps_all_digits(block.positions); };
  if (!must && !(may && rows.holds(Rows::vertices, keeps_digits))) return Scalar::float64;

  refuse_overflow(rows, target);
  const u64 left = rows.count_distinct_positions(Scalar::float32);
  const u64 merged = left == rows.vertex_count() ? 0 : rows.count_distinct_positions(Scalar::float64) - left;
  if (!must) return merged == 0 ? Scalar::float32 : Scalar::float64;
  report_visible_rounding(rows, target);
  if (merged != 0) target.report_loss(message("rounding to float moved {} of the vertices onto others", merged));
  return Scalar::float32;
}

void set_precision(Mesh& mesh, Scalar type) {
  if (mesh.positions.type == type) return;
  mesh.positions = type == Scalar::float32 ? as_floats(mesh.positions) : reshape_items(mesh.positions, type);
}

void fit_precision(MeshRows& rows, const Target& target, Storage storage) {
  const Scalar type = choose_precision(rows, target, storage);
  if (type != rows.outline().positions.type)
    rows.edit(Rows::vertices, [&](Mesh& block) { set_precision(block, type); });
}

void fit_precision(Mesh& mesh, const Target& target, Storage storage) {
  with_rows_of(mesh, [&](MeshRows& rows) { fit_precision(rows, target, storage); });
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
