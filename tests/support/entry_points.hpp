// One set of cases for every way of welding, which all have to write the same bits.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <bit>
#include <limits>
#include <random>
#include <vector>

#include "support/brute_force.hpp"

namespace meshweld::test {

struct ShadedCorner {
  std::array<float, 3> position;
  std::array<float, 3> normal;

  using Bits = std::array<std::uint32_t, 6>;
  bool operator==(const ShadedCorner& other) const { return std::bit_cast<Bits>(*this) == std::bit_cast<Bits>(other); }
};

using ShadedSoup = std::vector<ShadedCorner>;

struct WeldedSoup {
  std::vector<ShadedCorner> vertices;
  std::vector<std::uint32_t> indices;
};

inline Vertices vertices_of(const ShadedSoup& soup) {
  return {view_of(soup, &ShadedCorner::position), {{view_of(soup, &ShadedCorner::normal)}}};
}

/// Triangles with seams, cracks, and both spellings of zeros and NaNs.
inline ShadedSoup shaded_soup(unsigned seed) {
  constexpr float nan = std::numeric_limits<float>::quiet_NaN();
  constexpr std::array numbers{0.0F, -0.0F, 0.0F, -0.0F, 0.01F, 1.0F, nan, -nan};
  std::mt19937 random(seed);
  const auto pick = [&](std::size_t choices) { return numbers[random() % choices]; };
  ShadedSoup soup(std::size_t{3} * (1 + seed * 7 % 40));
  for (ShadedCorner& corner : soup) corner = {{pick(8), pick(6), pick(2)}, {pick(8), pick(2), 1}};
  return soup;
}

/// Rules 5 and 6, on the brute-force weld.
inline WeldedSoup expected_soup(const ShadedSoup& soup, const WeldOptions& options) {
  const Weld tables = brute_force_weld(vertices_of(soup), options);
  WeldedSoup welded{{}, {tables.remap.begin(), tables.remap.end()}};
  for (std::size_t v = 0; v < tables.sources.size(); ++v)
    welded.vertices.push_back({soup[tables.anchors[v]].position, soup[tables.sources[v]].normal});
  if (options.order != Order::sorted) return welded;
  for (ShadedCorner& vertex : welded.vertices) {
    for (auto* vector : {&vertex.position, &vertex.normal}) {
      for (float& number : *vector) {
        if (number == 0) number = 0;
        if (std::isnan(number)) number = std::numeric_limits<float>::quiet_NaN();
      }
    }
  }
  return welded;
}

/// `weld_soup(soup, options)` gives a `WeldedSoup`, with an index for each corner.
template <class WeldSoup>
void expect_the_shared_cases(const WeldSoup& weld_soup) {
  const std::array<WeldOptions, 5> ways{
      {{}, {0, false, Order::sorted}, {0.02}, {0.02, false, Order::sorted}, {0.995, true}}};
  for (unsigned seed = 0; seed < 30; ++seed) {
    const ShadedSoup soup = shaded_soup(seed);
    const WeldOptions& options = ways[seed % ways.size()];
    const WeldedSoup expected = expected_soup(soup, options);
    const WeldedSoup found = weld_soup(soup, options);
    EXPECT_EQ(found.indices, expected.indices) << seed;
    EXPECT_TRUE(found.vertices == expected.vertices) << seed;
  }
}

}  // namespace meshweld::test
