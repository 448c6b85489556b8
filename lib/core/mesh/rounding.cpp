#include "mesh/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/message.hpp"
#include "mesh/columns.hpp"
#include "mesh/floats.hpp"

namespace meshweld {
namespace {

constexpr double visible_share = 0.01;

/// Edges of no length, or of no finite one, are left out.
void sample_edge_lengths(const Positions& positions, const FaceView& elements, std::vector<double>& lengths) {
  const u64 step = edge_sample_step(elements.size());
  for (u64 e = 0; e < elements.size(); e += step) {
    const auto corners = elements[e];
    for (u64 c = 0; c < std::min<u64>(corners.size(), most_sampled_edges); ++c) {
      const double edge = length(positions[corners[(c + 1) % corners.size()]] - positions[corners[c]]);
      if (edge > 0 && is_finite(edge)) lengths.push_back(edge);
    }
  }
}

/// How far rounding moves the vertex that it moves most, or `least` if that is more.
double largest_rounding_move(const Column& positions, double least) {
  const auto values = positions.values<double>();
  const auto squared_move = [&](u64 vertex, bool only_lost_digits) {
    double sum = 0;
    for (const double value : values.subspan(vertex * positions.components, positions.components)) {
      const double error = value - narrow(value);
      if (is_finite(value) && !(only_lost_digits && keeps_digits(value))) sum += error * error;
    }
    return sum;
  };
  const auto in_block = [&](u64 begin, u64 end) {
    double largest = least * least;
    for (u64 v = begin; v < end; ++v) {
      // Testing digits is slow, and so waits for a vertex that could matter.
      if (squared_move(v, false) > largest) largest = std::max(largest, squared_move(v, true));
    }
    return largest > least * least ? std::sqrt(largest) : least;
  };
  double largest = least;
  for (const double move : map_blocks(positions.rows(), in_block)) largest = std::max(largest, move);
  return largest;
}

}  // namespace

double diagonal_length(const Bounds& box) {
  return std::hypot(box.max[0] - box.min[0], box.max[1] - box.min[1], box.max[2] - box.min[2]);
}

double largest_coordinate(const Bounds& box) {
  return box.empty() ? 0 : std::max(-std::ranges::min(box.min), std::ranges::max(box.max));
}

double short_edge_of_elements(const Mesh& mesh) {
  const Positions positions(mesh.positions.view());
  std::vector<double> lengths;
  sample_edge_lengths(positions, mesh.faces.view(), lengths);
  sample_edge_lengths(positions, mesh.lines.view(), lengths);
  if (lengths.empty()) return 0;
  const auto decile = lengths.begin() + static_cast<std::ptrdiff_t>(lengths.size() / 10);
  std::nth_element(lengths.begin(), decile, lengths.end());
  return *decile;
}

double spacing_in(const Bounds& box) {
  return box.count == 0 ? 0 : diagonal_length(box) / std::sqrt(static_cast<double>(box.count));
}

double short_edge(const Mesh& mesh) {
  const double edge = short_edge_of_elements(mesh);
  return edge != 0 ? edge : spacing_in(bounds(mesh.positions.view(), on_this_cpu()));
}

double longest_unseen_move(const Mesh& mesh) { return visible_share * short_edge(mesh); }

double largest_visible_rounding(const Column& positions, double edge) {
  if (edge == 0) return 0;
  const double move = largest_rounding_move(positions, visible_share * edge);
  return move <= visible_share * edge ? 0 : move;
}

std::optional<std::string> describe_rounding(double move, double edge) {
  if (move == 0) return std::nullopt;
  return message("by up to {:.3g}, {:.0f}% of a short edge", move, 100 * move / edge);
}

std::optional<std::string> visible_rounding(const Mesh& mesh) {
  if (mesh.positions.type != Scalar::float64) return std::nullopt;
  const double edge = short_edge(mesh);
  return describe_rounding(largest_visible_rounding(mesh.positions, edge), edge);
}

}  // namespace meshweld
