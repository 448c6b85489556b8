#pragma once

#include <array>
#include <limits>
#include <random>
#include <vector>

#include "meshweld/weld.hpp"

namespace meshweld::test {

/// Interleaved vertices and options drawn from a seed, dense enough that every rule has work to do.
template <class T>
struct RandomWeld {
  struct Vertex {
    std::array<T, 3> position;
    std::array<float, 3> normal;
    std::array<std::uint8_t, 4> colour;
    std::int16_t weight;
  };
  std::vector<Vertex> rows;
  std::vector<std::uint32_t> labels;
  Vertices vertices;
  WeldOptions options;

  /// `spread` is the side of the lattice that the positions gather around.
  RandomWeld(unsigned seed, unsigned count, unsigned spread) : rows(count), labels(count) {
    std::mt19937 random(seed);
    const auto pick = [&](unsigned choices) { return static_cast<int>(random() % choices); };
    constexpr T nan = std::numeric_limits<T>::quiet_NaN();
    constexpr T infinity = std::numeric_limits<T>::infinity();
    const std::array<T, 8> odd{-T{0},   nan,     -nan, infinity, -infinity, std::numeric_limits<T>::denorm_min(),
                               T(1e30), T(-3e38)};
    const double jitter = std::array{0.0, 0.0, 0.01, 0.3}[pick(4)];
    const double origin = std::array{0.0, -2.0, 70000.0}[pick(3)];
    for (unsigned i = 0; i < count; ++i) {
      for (T& x : rows[i].position) x = pick(60) == 0 ? odd[pick(8)] : T(origin + pick(spread) + jitter * pick(4));
      rows[i].normal = {0.25F * float(pick(3)), pick(2) == 0 ? 0.0F : -0.0F, float(pick(3))};
      rows[i].colour = {std::uint8_t(pick(2) * 200), 7, 7, std::uint8_t(pick(3))};
      rows[i].weight = std::int16_t(pick(4) - 2);
      labels[i] = pick(3);
    }

    vertices.positions = view_of(rows[0].position.data(), count, 2 + pick(2), sizeof(Vertex));
    const auto maybe = [&](const auto* first, unsigned components, Match loose, double tolerance) {
      const View view = view_of(first, count, components, sizeof(Vertex));
      const std::array<Attribute, 3> ways{{{view}, {view, Match::ignore}, {view, loose, tolerance}}};
      if (pick(3) == 0) vertices.attributes.push_back(ways[pick(3)]);
    };
    maybe(rows[0].normal.data(), 3, Match::angle, 10);
    maybe(rows[0].colour.data(), 4, Match::distance, 1);
    maybe(&rows[0].weight, 1, Match::distance, 1);
    if (pick(4) == 0) vertices.labels = labels.data();
    options.tolerance = std::array{0.0, 0.0, 0.02, 0.35, 1.0, 1.5}[pick(6)];
    options.chain = pick(3) == 0;
    options.order = pick(2) == 0 ? Order::first : Order::sorted;
  }
  RandomWeld(const RandomWeld&) = delete;
  RandomWeld& operator=(const RandomWeld&) = delete;
  ~RandomWeld() = default;
};

}  // namespace meshweld::test
