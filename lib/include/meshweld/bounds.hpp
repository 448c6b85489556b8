#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "meshweld/error.hpp"
#include "meshweld/execution.hpp"
#include "meshweld/span.hpp"
#include "meshweld/view.hpp"

namespace meshweld {

/// The box and centroid of the finite positions. 2D positions have z = 0. When empty, every field is 0.
struct Bounds {
  std::array<double, 3> min{};
  std::array<double, 3> max{};
  std::array<double, 3> centroid{};          ///< Summed in double over a fixed tree: the same on every device.
  std::array<std::uint64_t, 3> min_index{};  ///< For each axis, the lowest row that holds `min`.
  std::array<std::uint64_t, 3> max_index{};
  std::uint64_t count = 0;  ///< How many positions are finite on every axis. The others are skipped.

  [[nodiscard]] bool empty() const { return count == 0; }
  bool operator==(const Bounds& other) const {
    return min == other.min && max == other.max && centroid == other.centroid && min_index == other.min_index &&
           max_index == other.max_index && count == other.count;
  }
  bool operator!=(const Bounds& other) const { return !(*this == other); }
};

namespace detail {

MESHWELD_API std::vector<Bounds> bounds_of_groups(const View& positions, const std::uint64_t* first_offset,
                                                  std::size_t offset_count, const Execution& execution);

}  // namespace detail

/// One pass over 2D or 3D positions, float or double.
MESHWELD_API Bounds bounds(const View& positions, const Execution& execution = {});

/// One box for each group. Group `g` is rows `offsets[g]` up to `offsets[g + 1]`; indices count from row 0.
inline std::vector<Bounds> group_bounds(const View& positions, detail::Span<const std::uint64_t> offsets,
                                        const Execution& execution = {}) {
  return detail::bounds_of_groups(positions, offsets.data(), offsets.size(), execution);
}

}  // namespace meshweld
