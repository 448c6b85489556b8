// Large inputs with known answers, for tests and benchmarks.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

#include "meshweld/array.hpp"
#include "meshweld/view.hpp"
#include "platform/parallel.hpp"

namespace meshweld::test {

using Float3 = std::array<float, 3>;

/// A repeatable number from -1 to 1.
inline float noise(u64 n) {
  n = (n + 1) * 0x9E3779B97F4A7C15ULL;
  n = (n ^ n >> 31) * 0xBF58476D1CE4E5B9ULL;
  return static_cast<float>((n ^ n >> 29) >> 40) * 0x1p-23F - 1;
}

inline Float3 jittered(Float3 point, float jitter, u64 number) {
  for (u64 c = 0; c < 3 && jitter != 0; ++c) point[c] += jitter * noise(3 * number + c);
  return point;
}

/// One of the `grid` x `grid` distinct vertices of a bumpy torus.
inline Float3 torus_vertex(u64 grid, u64 number) {
  const double step = 2 * std::numbers::pi / static_cast<double>(grid);
  const u64 row = number / grid;
  const double a = static_cast<double>(number % grid) * step;
  const double b = static_cast<double>(row) * step;
  const double r = 1 + 0.1 * std::sin(7 * a) * std::cos(5 * b);
  const double ring = 3 + r * std::cos(a);
  return {float(ring * std::cos(b)), float(ring * std::sin(b)), float(r * std::sin(a))};
}

inline Array<Float3> torus_vertices(u64 grid) {
  Array<Float3> points(grid * grid);
  parallel_for(points.size(), [&](u64 i) { points[i] = torus_vertex(grid, i); });
  return points;
}

inline u64 vertex_of_corner(u64 grid, u64 triangle, u64 corner) {
  constexpr std::array<std::array<u64, 2>, 6> steps{{{0, 0}, {1, 1}, {1, 0}, {0, 0}, {0, 1}, {1, 1}}};
  const u64 quad = triangle / 2;
  const auto [du, dv] = steps[triangle % 2 * 3 + corner];
  return (quad / grid + dv) % grid * grid + (quad + du) % grid;
}

/// That torus as a closed soup of 6 `grid`^2 corners. A tolerance of five times `jitter` undoes the jitter.
inline Array<Float3> torus_soup(u64 grid, bool scattered = false, float jitter = 0) {
  const Array<Float3> points = torus_vertices(grid);
  Array<u32> order(2 * grid * grid);
  std::iota(order.begin(), order.end(), 0U);
  if (scattered) std::shuffle(order.begin(), order.end(), std::mt19937(1));
  Array<Float3> soup(3 * order.size());
  parallel_for(soup.size(),
               [&](u64 i) { soup[i] = jittered(points[vertex_of_corner(grid, order[i / 3], i % 3)], jitter, i); });
  return soup;
}

inline u64 vertex_of_tiles(u64 patches_across, u64 patch, u64 i) {
  const u64 grid = patches_across * (patch - 1);
  const u64 tile = i / (patch * patch);
  const u64 row = tile / patches_across * (patch - 1) + i / patch % patch;
  const u64 column = tile % patches_across * (patch - 1) + i % patch;
  return row % grid * grid + column % grid;
}

/// That torus as indexed patches of `patch` by `patch` vertices whose borders repeat, as the tiles of a scan do.
inline Array<Float3> torus_tiles(u64 patches_across, u64 patch = 100, float jitter = 0) {
  const Array<Float3> points = torus_vertices(patches_across * (patch - 1));
  Array<Float3> tiles(patches_across * patches_across * patch * patch);
  parallel_for(tiles.size(),
               [&](u64 i) { tiles[i] = jittered(points[vertex_of_tiles(patches_across, patch, i)], jitter, i); });
  return tiles;
}

/// Inputs on which simple tolerance welds go quadratic. Each goes with a tolerance of 1.
enum class Hard { identical, one_ball, row, flat_grid, close_grid, outlier, two_balls };
inline constexpr std::array hard_names{"identical",  "one_ball", "row",      "flat_grid",
                                       "close_grid", "outlier",  "two_balls"};

inline Array<std::array<double, 3>> hard_points(Hard shape, u64 count) {
  Array<std::array<double, 3>> points(count);
  const auto side = static_cast<u64>(std::sqrt(static_cast<double>(count)));
  parallel_for(count, [&](u64 i) {
    const std::array<double, 3> ball{0.25 * noise(3 * i), 0.25 * noise(3 * i + 1), 0.25 * noise(3 * i + 2)};
    const auto lattice = [&](u64 n, double spacing) {
      const u64 row = n / side;
      return std::array<double, 3>{spacing * double(n % side), spacing * double(row), 0};
    };
    switch (shape) {
      case Hard::identical: points[i] = {1, 2, 3}; break;
      case Hard::one_ball: points[i] = ball; break;
      case Hard::row: points[i] = {0.75 * double(i), 0, 0}; break;
      case Hard::flat_grid: points[i] = lattice(i, 0.1); break;
      case Hard::close_grid: points[i] = lattice(i / 2, 1.5); break;
      case Hard::outlier:
        points[i] = i + 1 == count ? std::array{1e30, 0.0, 0.0} : lattice(i / 2, 20);
        points[i][2] = ball[2];
        break;
      case Hard::two_balls: points[i] = {ball[0] + 1.501 * double(i % 2), ball[1], ball[2]}; break;
    }
  });
  return points;
}

template <class T, std::size_t components>
View view_of_rows(const Array<std::array<T, components>>& rows) {
  return view_of(reinterpret_cast<const T*>(rows.data()), rows.size(), components);
}

}  // namespace meshweld::test
