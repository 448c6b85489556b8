#pragma once

#include <cmath>

#include "io/compare/channels.hpp"
#include "mesh/columns.hpp"
#include "rules/distance.hpp"

namespace meshweld::io {

/// How the corners of one element are laid on another's.
struct Alignment {
  u64 turn = 0;
  bool reversed = false;
  /// The sum of the roots of the corners' distances, so that one corner that moved far cannot drag the others along.
  double cost = HUGE_VAL;
  double distance = HUGE_VAL;  ///< Their mean.
};

/// The faces, the segments or the points of two meshes. Elements `a` and `b` are of the first mesh and of the second.
struct Shapes {
  Mismatch::Element element;
  std::array<FaceView, 2> elements;
  std::array<Positions, 2> positions;
  const std::vector<Channel>& channels;
  double tolerance;

  /// Whether matching is less than equality, so that an element can have several different matches.
  [[nodiscard]] bool loose() const {
    return tolerance != 0 || std::ranges::any_of(channels, [](const Channel& c) { return c.match != Match::exact; });
  }

  [[nodiscard]] Vec3<double> position(int side, u64 corner) const {
    return positions[side][elements[side].indices[corner]];
  }

  /// 0 for equal positions, even if they are not finite, and otherwise never 0 or NaN.
  [[nodiscard]] double squared_gap(Place a, Place b) const {
    const Vec3<double> p = position(0, a.corner);
    const Vec3<double> q = position(1, b.corner);
    const double gap = squared_distance(p, q);
    if (gap > 0) return gap;
    if (p == q || canonical(p) == canonical(q)) return 0;
    return gap == 0 ? std::numeric_limits<double>::denorm_min() : HUGE_VAL;
  }

  /// Whether `test(place_a, place_b)` holds for each pair of corners of two elements of one size.
  template <class Test>
  bool all_corners(u64 a, u64 b, const Alignment& how, const Test& test) const {
    const u64 size = elements[0][a].size();
    for (u64 k = 0, other = how.turn; k < size; ++k) {
      if (!test(Place{a, elements[0].start(a) + k}, Place{b, elements[1].start(b) + other})) return false;
      other = how.reversed ? (other == 0 ? size : other) - 1 : other + 1 == size ? 0 : other + 1;
    }
    return true;
  }

  /// If they match, the largest squared distance between their corners.
  [[nodiscard]] std::optional<double> match(u64 a, u64 b) const {
    const u64 size = elements[0][a].size();
    if (size != elements[1][b].size()) return std::nullopt;
    for (u64 turn = 0; turn < std::max<u64>(size, 1); ++turn) {
      double largest = 0;
      const auto agrees = [&](Place p, Place q) {
        largest = std::max(largest, squared_gap(p, q));
        return largest <= tolerance * tolerance &&
               std::ranges::all_of(channels, [&](const Channel& c) { return c.agrees(p, q); });
      };
      if (all_corners(a, b, {turn}, agrees)) return largest;
    }
    return std::nullopt;
  }

  /// The way that brings their corners closest. Large polygons are turned only to the corner nearest the first.
  [[nodiscard]] Alignment align(u64 a, u64 b) const {
    const u64 size = elements[0][a].size();
    Alignment best;
    if (size != elements[1][b].size()) return best;
    u64 first = 0;
    const auto from_start = [&](u64 turn) {
      return squared_gap({a, elements[0].start(a)}, {b, elements[1].start(b) + turn});
    };
    for (u64 turn = 1; size > 16 && turn < size; ++turn) first = from_start(turn) < from_start(first) ? turn : first;
    for (const bool reversed : {false, true}) {
      for (u64 turn = first; turn < (size > 16 ? first + 1 : size); ++turn) {
        Alignment tried{turn, reversed, 0, 0};
        const auto add = [&](Place p, Place q) {
          const double gap = std::sqrt(squared_gap(p, q));
          tried.distance += gap / static_cast<double>(size);
          return (tried.cost += std::sqrt(gap)) < best.cost;
        };
        if (all_corners(a, b, tried, add)) best = tried;
      }
    }
    return best;
  }

  [[nodiscard]] Vec3<double> centre(int side, u64 e) const {
    const auto size = static_cast<double>(elements[side][e].size());
    Vec3<double> sum{};
    for (const u32 v : elements[side][e])
      sum = {sum.x + positions[side][v].x, sum.y + positions[side][v].y, sum.z + positions[side][v].z};
    return {sum.x / size, sum.y / size, sum.z / size};
  }
};

}  // namespace meshweld::io
