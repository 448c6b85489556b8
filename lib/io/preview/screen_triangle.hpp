// Scan conversion: which samples a triangle covers, and at what depth.
#pragma once

#include <array>

#include "preview/screen.hpp"

namespace meshweld::io {

/// Depth along a row, before it is rounded down.
struct DepthLine {
  double at_zero;
  double slope;

  [[nodiscard]] double at(int column) const { return at_zero + slope * column; }
};

class ScreenTriangle {
 public:
  /// Barycentric: those of the second and the third corner.
  struct Weights {
    double second;
    double third;
  };

  ScreenTriangle(const Point3& a, const Point3& b, const Point3& c)
      : a_(a), to_b_(b - a), to_c_(c - a), area_(to_b_.x * to_c_.y - to_b_.y * to_c_.x), top_(a), middle_(b), low_(c) {
    if (middle_.y < top_.y) std::swap(top_, middle_);
    if (low_.y < middle_.y) std::swap(middle_, low_);
    if (middle_.y < top_.y) std::swap(top_, middle_);
  }

  bool operator==(const ScreenTriangle&) const = default;

  [[nodiscard]] Interval rows() const {
    return area_ == 0 || !is_finite(area_) ? Interval{} : samples_between(top_.y, low_.y);
  }

  /// Its width in samples at the middle corner, where it is widest.
  [[nodiscard]] double width() const { return std::abs(area_) / (low_.y - top_.y); }

  [[nodiscard]] Interval columns_in(int row) const {
    const double one = crossing(top_, low_, row);
    const double other = row < middle_.y ? crossing(top_, middle_, row) : crossing(middle_, low_, row);
    return samples_between(std::min({double{screen_size}, one, other}), std::max({0.0, one, other}));
  }

  [[nodiscard]] Weights weights_at(int column, int row) const {
    const double x = column - a_.x;
    const double y = row - a_.y;
    return {(x * to_c_.y - y * to_c_.x) / area_, (to_b_.x * y - to_b_.y * x) / area_};
  }

  [[nodiscard]] u32 depth_at(const Weights& weights) const {
    return depth_of(a_.z + to_b_.z * weights.second + to_c_.z * weights.third);
  }

  /// Calls `use` with its rows, but for most of those in which a sliver passes between two samples.
  template <class Use>
  void for_each_row(const Use& use) const {
    constexpr int least_rows_of_sliver = 8;
    constexpr double widest_sliver = 0.25;
    constexpr double farthest = 16 * screen_size;  // Within this, rounding stays far below the margin.
    constexpr double margin = 1e-5;
    const Interval all = rows();
    const bool is_sliver = all.size() >= least_rows_of_sliver && width() < widest_sliver &&
                           std::max({std::abs(top_.x), std::abs(low_.x), -top_.y, low_.y}) < farthest;
    if (!is_sliver) {
      for (int row = all.begin; row < all.end; ++row) use(row);
      return;
    }
    // It lies in a strip beside its long side. The strip holds a sample where its right border has just passed one.
    const double slope = (low_.x - top_.x) / (low_.y - top_.y);
    const double bulge = middle_.x - (top_.x + slope * (middle_.y - top_.y));
    const u32 strip = fraction_of(std::abs(bulge) + 2 * margin);
    const u32 advance = fraction_of(slope);
    u32 past_sample = fraction_of(crossing(top_, low_, all.begin) + std::max(bulge, 0.0) + margin);
    std::array<u16, screen_size> candidates;  // Listed first, which takes no branch.
    std::size_t count = 0;
    for (int row = all.begin; row < all.end; ++row) {
      candidates[count] = static_cast<u16>(row);
      count += past_sample <= strip ? 1 : 0;
      past_sample += advance;
    }
    for (std::size_t k = 0; k < count; ++k) use(candidates[k]);
  }

  /// Its depth as a linear function, which is within `error` of what `depth_at` rounds down.
  struct Plane {
    DepthLine first_row;
    double row_slope;
    double error;

    [[nodiscard]] DepthLine in_row(int row) const { return {first_row.at_zero + row_slope * row, first_row.slope}; }
  };

  [[nodiscard]] Plane plane() const {
    constexpr double scale = depth_steps / 2;
    constexpr double many_roundings = 0x1p-46;
    const double column_slope = scale * (to_b_.z * to_c_.y - to_c_.z * to_b_.y) / area_;
    const double row_slope = scale * (to_c_.z * to_b_.x - to_b_.z * to_c_.x) / area_;
    const double sides = std::abs(to_b_.x) + std::abs(to_b_.y) + std::abs(to_c_.x) + std::abs(to_c_.y);
    const double steepest = (std::abs(to_b_.z) + std::abs(to_c_.z)) * sides / std::abs(area_);
    const double largest_term = 1 + std::abs(a_.z) + steepest * (screen_size + std::abs(a_.x) + std::abs(a_.y));
    const double at_origin = 1 + scale * (a_.z + 1) - column_slope * a_.x - row_slope * a_.y;
    return {{at_origin, column_slope}, row_slope, many_roundings * scale * largest_term};
  }

 private:
  /// From the upper end, so that both faces of an edge cut it at the same place.
  static double crossing(const Point3& upper, const Point3& lower, int row) {
    return upper.x + (lower.x - upper.x) * (row - upper.y) / (lower.y - upper.y);
  }

  /// In fixed point, where sums wrap around as fractions do.
  static u32 fraction_of(double value) { return static_cast<u32>(static_cast<i64>(value * 0x1p32)); }

  Point3 a_;
  Point3 to_b_;
  Point3 to_c_;
  double area_;  ///< Signed, and doubled.
  Point3 top_;
  Point3 middle_;
  Point3 low_;
};

}  // namespace meshweld::io
