// Walls across one axis, which cut points into slabs of about the same number.
#pragma once

#include <array>
#include <vector>

#include "weld/pipeline/suspects.hpp"

namespace meshweld::cpu {

/// For each axis, the coordinates of some finite points, in input order.
using CoordinateSample = std::array<std::vector<double>, 3>;

template <class T>
CoordinateSample sample_coordinates(const Points<T>& points, u32 count, u32 wanted) {
  const pipeline::ItemSample sample(count, wanted);
  std::vector<u32> items(sample.size);
  for (u32 k = 0; k < sample.size; ++k) items[k] = sample[k];
  std::sort(items.begin(), items.end());
  CoordinateSample coordinates;
  for (const u32 item : items) {
    const Vec3<T> p = points[item];
    if (!is_finite(p)) continue;
    coordinates[0].push_back(p.x);
    coordinates[1].push_back(p.y);
    coordinates[2].push_back(p.z);
  }
  return coordinates;
}

class Walls {
 public:
  /// Each wall stands in the widest gap near its quantile, and so keeps off the planes that many points share.
  Walls(const CoordinateSample& sample, u32 axis, u32 samples_for_a_slab, double least_width);

  [[nodiscard]] u32 axis() const { return axis_; }
  [[nodiscard]] u32 slabs() const { return static_cast<u32>(places_.size() + 1); }
  /// The upper wall of a slab, which belongs to it.
  [[nodiscard]] double place(u32 slab) const { return places_[slab]; }
  /// The narrowest gap that a wall stands in.
  [[nodiscard]] double clearance() const { return clearance_; }

  template <class T>
  [[nodiscard]] double coordinate(const Points<T>& points, u32 item) const {
    return load<T>(points.address(item) + axis_ * sizeof(T));
  }

  /// There has to be a wall. A NaN is in the first slab.
  [[nodiscard]] u32 slab_of(double x) const {
    const u32 bin = bin_of(x);
    const u32 first = walls_before_bin_[bin];
    const auto is_below = [&](u64 k) { return places_[first + k] < x; };
    return first + static_cast<u32>(first_not(walls_before_bin_[bin + 1] - first, is_below));
  }

 private:
  /// Even bins between the outer walls. Few hold a wall, so most points need no search.
  [[nodiscard]] u32 bin_of(double x) const {
    return static_cast<u32>(std::min(last_bin_, std::max(0.0, (x - places_[0]) * bins_per_unit_)));
  }

  void fill_bins();

  u32 axis_;
  std::vector<double> places_;
  double clearance_ = std::numeric_limits<double>::max();
  double last_bin_ = 0;
  double bins_per_unit_ = 0;
  std::vector<u16> walls_before_bin_;
};

}  // namespace meshweld::cpu
