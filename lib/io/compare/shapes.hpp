#pragma once

#include <algorithm>
#include <cmath>

#include "compare/channels.hpp"
#include "mesh/columns.hpp"
#include "rules/distance.hpp"

namespace meshweld::comparing {

/// Element numbers, for each mesh.
using ElementLists = std::array<Array<u32>, 2>;

/// Where a search looks for a position: without what is not finite, and near enough for squares not to overflow. Two
/// positions that match are no further apart there than they were.
MW_INLINE Vec3<double> searchable(const Vec3<double>& p) {
  const auto limited = [](double x) {
    constexpr double furthest = 1e150;
    return is_finite(x) ? std::clamp(x, -furthest, furthest) : 0;
  };
  return {limited(p.x), limited(p.y), limited(p.z)};
}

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
  const Rounding& rounding;

  /// Whether matching is less than equality, so that an element can have several different matches.
  [[nodiscard]] bool loose() const { return tolerance != 0 || std::ranges::any_of(channels, &Channel::loose); }

  /// For a walk over elements of the second mesh in no order: asks for one's indices and for a nearer one's positions.
  /// It has to be inlined, or GCC takes it for a call without effect.
  MW_INLINE void fetch_ahead(u64 far, u64 near) const {
    if (far < elements[1].size()) prefetch(elements[1].indices.data() + elements[1].start(far));
    if (near >= elements[1].size()) return;
    for (const u32 v : elements[1][near].first(std::min<std::size_t>(elements[1][near].size(), 4)))
      prefetch(positions[1].address(v));
  }

  /// Whether an element of the first mesh is ten times as large as a distance.
  [[nodiscard]] bool dwarfs(u64 a, double distance) const {
    return elements[0][a].size() > 1 &&
           100 * distance * distance < squared_distance(centre(0, a), searchable(position(0, elements[0].start(a))));
  }

  /// A bound on the squared distance from an element's centre to that of any match.
  [[nodiscard]] double squared_reach(const Vec3<double>& from) const {
    const double reach = 1.001 * (tolerance + (tolerance != 0 ? 2 * rounding.largest : 0)) +
                         1e-12 * (std::abs(from.x) + std::abs(from.y) + std::abs(from.z)) + 1e-150;
    return reach * reach;
  }

  [[nodiscard]] Vec3<double> position(int side, u64 corner) const {
    return positions[side][elements[side].indices[corner]];
  }

  /// 0 for equal positions, even if they are not finite, and otherwise never 0 or NaN.
  [[nodiscard]] MW_INLINE double squared_gap(Place a, Place b) const {
    const Vec3<double> p = position(0, a.corner);
    const Vec3<double> q = position(1, b.corner);
    const double gap = squared_distance(p, q);
    if (gap > 0)
      return rounding.side < 0 ? gap
                               : std::min(gap, unrounded_gap(rounding.side == 0 ? a : b, rounding.side == 0 ? q : p));
    if (p == q || canonical(p) == canonical(q)) return 0;
    return gap == 0 ? std::numeric_limits<double>::denorm_min() : HUGE_VAL;
  }

  /// Rounding to float may bring two corners together, but is not to take them apart.
  [[nodiscard]] double unrounded_gap(Place at, const Vec3<double>& other) const {
    return squared_distance(Positions(rounding.before.view())[elements[rounding.side].indices[at.corner]], other);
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

  /// If they match, the largest squared distance between their corners, in the turn that makes it least.
  [[nodiscard]] std::optional<double> match(u64 a, u64 b) const {
    const u64 size = elements[0][a].size();
    std::optional<double> best;
    if (size != elements[1][b].size()) return best;
    // Only a huge polygon that visits one place again and again runs out of steps.
    for (u64 turn = 0, steps = 0; turn < std::max<u64>(size, 1) && steps <= 256 * size && best != 0.0; ++turn) {
      double largest = 0;
      const auto agrees = [&, limit = best.value_or(tolerance * tolerance)](Place p, Place q) {
        ++steps;
        largest = std::max(largest, squared_gap(p, q));
        return largest <= limit && std::ranges::all_of(channels, [&](const Channel& c) { return c.agrees(p, q); });
      };
      if (all_corners(a, b, {turn}, agrees)) best = largest;
    }
    return best;
  }

  /// The way that brings their corners closest. It starts with the corner nearest the first, and large polygons try no
  /// other.
  [[nodiscard]] Alignment align(u64 a, u64 b) const {
    const u64 size = elements[0][a].size();
    Alignment best;
    if (size != elements[1][b].size()) return best;
    std::pair<double, u64> first{HUGE_VAL, 0};
    for (u64 turn = 0; turn < size; ++turn)
      first = std::min(first, {squared_gap({a, elements[0].start(a)}, {b, elements[1].start(b) + turn}), turn});
    for (const bool reversed : {false, true}) {
      for (u64 turn = first.second; turn < first.second + (size > 16 ? 1 : size); ++turn) {
        Alignment tried{turn < size ? turn : turn - size, reversed, 0, 0};
        const auto add = [&](Place p, Place q) {
          const double gap = std::sqrt(squared_gap(p, q));
          tried.distance += gap / static_cast<double>(size);
          tried.cost += std::sqrt(gap);
          return tried.cost < best.cost;
        };
        if (all_corners(a, b, tried, add)) best = tried;
      }
    }
    return best;
  }

  /// Always finite.
  [[nodiscard]] Vec3<double> centre(int side, u64 e) const {
    const auto size = static_cast<double>(std::max<u64>(elements[side][e].size(), 1));
    Vec3<double> sum{};
    for (const u32 v : elements[side][e]) sum += searchable(positions[side][v]);
    return sum / size;
  }
};

}  // namespace meshweld::comparing
