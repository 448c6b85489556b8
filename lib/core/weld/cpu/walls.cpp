#include "weld/cpu/walls.hpp"

#include <numeric>

namespace meshweld::cpu {

Walls::Walls(const CoordinateSample& sample, u32 axis, u32 samples_for_a_slab, double least_width) : axis_(axis) {
  constexpr u32 leeway = 8;  // How many samples a wall may stand from its quantile.
  std::vector<double> sorted = sample[axis];
  std::sort(sorted.begin(), sorted.end());
  const auto half_gap_before = [&](std::size_t k) { return sorted[k] / 2 - sorted[k - 1] / 2; };
  for (std::size_t quantile = samples_for_a_slab; quantile + leeway < sorted.size(); quantile += samples_for_a_slab) {
    std::size_t widest = quantile;
    for (std::size_t k = quantile - leeway; k < quantile + leeway; ++k) {
      if (half_gap_before(k) > half_gap_before(widest)) widest = k;
    }
    const double place = sorted[widest - 1] + half_gap_before(widest);
    const double lower_wall = places_.empty() ? sorted.front() : places_.back();
    if (half_gap_before(widest) == 0 || place - lower_wall <= least_width) continue;
    places_.push_back(place);
    clearance_ = std::min(clearance_, half_gap_before(widest));
  }
  if (!places_.empty()) fill_bins();
}

void Walls::fill_bins() {
  constexpr u32 bins_for_a_slab = 32;
  const u32 bins = bins_for_a_slab * slabs();
  last_bin_ = bins - 1;
  const double scale = last_bin_ / (places_.back() - places_.front());
  bins_per_unit_ = is_finite(scale) ? scale : 0;
  walls_before_bin_.assign(bins + 1, 0);
  for (const double place : places_) ++walls_before_bin_[bin_of(place) + 1];
  std::partial_sum(walls_before_bin_.begin(), walls_before_bin_.end(), walls_before_bin_.begin());
}

}  // namespace meshweld::cpu
