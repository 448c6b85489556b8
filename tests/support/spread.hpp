// Vertices that are spread over ranks, and what their weld has to give.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "meshweld/ranks.hpp"
#include "support/random_weld.hpp"
#include "weld/limited_engine.hpp"

namespace meshweld::test {

/// Where the rows of each rank start. Some ranks get none.
inline std::vector<std::uint64_t> random_cuts(unsigned seed, std::uint64_t count, unsigned ranks) {
  std::mt19937 random(seed);
  std::vector<std::uint64_t> cuts{0, count};
  while (cuts.size() <= ranks)
    cuts.push_back(random() % 5 == 0 ? cuts[random() % cuts.size()] : random() % (count + 1));
  std::ranges::sort(cuts);
  return cuts;
}

/// A random weld with only such options as work across ranks. Every other one is in order along x, as tiles are.
template <class T>
struct SpreadWeld : RandomWeld<T> {
  SpreadWeld(unsigned seed, unsigned count, unsigned spread) : RandomWeld<T>(seed, count, spread) {
    this->vertices.labels = nullptr;
    this->options = {.tolerance = this->options.tolerance, .execution = {.device = Device::cpu}};
    const auto place_of = [](const auto& row) { return std::isnan(row.position[0]) ? 0 : std::floor(row.position[0]); };
    if (seed % 2 == 0) std::ranges::stable_sort(this->rows, {}, place_of);
  }
};

/// Each point is within 1 of the next but not of the one after, so every anchor depends on all points before it.
inline std::vector<std::array<double, 3>> ordered_row(unsigned count) {
  std::vector<std::array<double, 3>> row(count);
  for (unsigned k = 0; k < count; ++k) row[k] = {0.6 * k, 0.1, 0};
  return row;
}

inline void expect_share_of(const Weld& serial, const GlobalWeld& found, std::uint64_t first, unsigned rank) {
  ASSERT_EQ(found.count, serial.sources.size());
  std::uint64_t next_owned = found.first_ids[rank];
  for (std::uint64_t k = 0; k < found.ids.size(); ++k) {
    ASSERT_EQ(found.ids[k], serial.remap[first + k]) << "vertex " << first + k;
    ASSERT_EQ(found.owned[k] != 0, serial.sources[found.ids[k]] == first + k) << "vertex " << first + k;
    if (found.owned[k] != 0) ++next_owned;
  }
  EXPECT_EQ(next_owned, found.first_ids[rank + 1]);
}

}  // namespace meshweld::test
