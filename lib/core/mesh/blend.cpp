#include "mesh/blend.hpp"

#include <cmath>
#include <vector>

#include "mesh/columns.hpp"
#include "meshweld/weld_mesh.hpp"

namespace meshweld {
namespace {

bool is_skin(Usage usage) { return usage == Usage::skin_joints || usage == Usage::skin_weights; }

/// Fills in new rows. Their values stay doubles until the end, so that rounding does not add up along an edge.
template <class T>
class Interpolator {
 public:
  Interpolator(Column& column, u64 first_new_row)
      : values_(column.values<T>()),
        width_(column.components),
        first_new_row_(first_new_row),
        is_direction_(mean_for(column) == Mean::direction && width_ >= 3),
        exact_(values_.size() - first_new_row * width_) {}

  void fill(u64 row, const Blend& blend) {
    const std::span<double> out(exact_.data() + (row - first_new_row_) * width_, width_);
    for (u32 c = 0; c < width_; ++c) {
      const double from = value(blend.from, c);
      const double to = value(blend.to, c);
      out[c] = from == to ? from : from + (to - from) * blend.share;
    }
    if (is_direction_) restore_direction(out, blend);
    const bool takes_neighbour = blend.neighbour != no_index && is_near_neighbour(out, blend);
    for (u32 c = 0; c < width_; ++c)
      values_[row * width_ + c] = takes_neighbour ? values_[u64{blend.neighbour} * width_ + c] : rounded_to<T>(out[c]);
  }

 private:
  [[nodiscard]] double value(u64 row, u32 component) const {
    if (row >= first_new_row_) return exact_[(row - first_new_row_) * width_ + component];
    return static_cast<double>(values_[row * width_ + component]);
  }
  [[nodiscard]] Vec3<double> direction(u64 row) const { return {value(row, 0), value(row, 1), value(row, 2)}; }

  /// A fourth number is a tangent's handedness, which is not interpolated.
  void restore_direction(std::span<double> out, const Blend& blend) const {
    const double stretch = length(direction(blend.nearer())) / length(Vec3<double>{out[0], out[1], out[2]});
    for (u32 c = 0; c < width_; ++c) out[c] = c < 3 && is_finite(stretch) ? out[c] * stretch : value(blend.nearer(), c);
  }

  [[nodiscard]] bool is_near_neighbour(std::span<const double> out, const Blend& blend) const {
    // Shares of the change along the edge. A curved surface's normals do not turn evenly, but a texture must not slide.
    const double allowed_share = is_direction_ ? 0.25 : 0.001;
    constexpr double float_rounding = 1e-6;
    double change = 0;
    double size = 0;
    double miss = 0;
    for (u32 c = 0; c < width_; ++c) {
      if (!is_finite(value(blend.neighbour, c) - out[c])) return false;
      change = std::max(change, std::abs(value(blend.to, c) - value(blend.from, c)));
      size = std::max(size, std::abs(out[c]));
      miss = std::max(miss, std::abs(value(blend.neighbour, c) - out[c]));
    }
    const double rounding = std::is_floating_point_v<T> ? float_rounding * size : std::min(change, 1.0);
    constexpr double widest_turn = 0.1;  // About six degrees.
    return miss <= allowed_share * change + rounding && (!is_direction_ || miss <= widest_turn * size);
  }

  std::span<T> values_;
  u32 width_;
  u64 first_new_row_;
  bool is_direction_;
  std::vector<double> exact_;
};

}  // namespace

void append_blends(Column& column, std::span<const Blend> blends) {
  if (blends.empty()) return;
  const u64 first_new_row = column.rows();
  Array<u32> rows = counting(first_new_row);
  for (const Blend& blend : blends) {
    const bool takes_neighbour = is_skin(usage_of(column)) && blend.neighbour != no_index;
    const u32 row = rows[takes_neighbour ? blend.neighbour : blend.nearer()];
    rows.push_back(row);
  }
  column = take_rows(column, rows);
  if (mean_for(column) == Mean::first) return;
  with_type(column.type, [&]<class T>(T /*zero*/) {
    Interpolator<T> interpolator(column, first_new_row);
    for (std::size_t k = 0; k < blends.size(); ++k) interpolator.fill(first_new_row + k, blends[k]);
  });
}

void append_blends(CornerColumn& column, std::span<const Blend> blends) {
  if (column.indices.empty()) return append_blends(column.values, blends);
  std::vector<Blend> of_values;
  for (const Blend& blend : blends) {
    const u32 neighbour = blend.neighbour != no_index ? column.indices[blend.neighbour] : no_index;
    const Blend of_value{column.indices[blend.from], column.indices[blend.to], blend.share, neighbour};
    if (of_value.from == of_value.to || of_value.from == no_index || of_value.to == no_index) {
      column.indices.push_back(of_value.nearer());
    } else {
      column.indices.push_back(static_cast<u32>(column.values.rows() + of_values.size()));
      of_values.push_back(of_value);
    }
  }
  append_blends(column.values, of_values);
}

}  // namespace meshweld
