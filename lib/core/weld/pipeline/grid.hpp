// An unbounded grid that finds candidates for `within`. It only ever narrows a search: no result depends on it.
#pragma once

#include <cmath>
#include <limits>

#include "rules/key.hpp"

namespace meshweld {

using Cell = Vec3<i64>;

struct CellRange {
  Cell low, high;

  /// Whether `visit` returns true for any cell. It stops at the first.
  template <class Visit>
  [[nodiscard]] MW_INLINE bool any(Visit visit) const {
    for (i64 x = low.x;; ++x) {
      for (i64 y = low.y;; ++y) {
        for (i64 z = low.z;; ++z) {
          if (visit(Cell{x, y, z})) return true;
          if (z == high.z) break;
        }
        if (y == high.y) break;
      }
      if (x == high.x) return false;
    }
  }
};

MW_INLINE Hasher cell_hasher(const Cell& cell, u32 label, u32 salt = 0) {
  // Adding the label to a mixed state keeps it from cancelling against a coordinate.
  return Hasher()
      .add(static_cast<u64>(cell.x))
      .add(static_cast<u64>(cell.y) * 0xC2B2AE3D27D4EB4FULL + (label | u64{salt} << 32))
      .add(static_cast<u64>(cell.z));
}

MW_INLINE u32 hash_cell(const Cell& cell, u32 label, u32 salt = 0) { return cell_hasher(cell, label, salt).finish(); }

/// A fine cell is a power of two wide, so that scaling is exact, and so small that all its points are within the
/// tolerance of each other. A cell is 2^`shift` fine cells wide.
struct Grid {
  double scale;  ///< Fine cells per unit.
  double reach;  ///< Points within the tolerance are no further apart than this on any axis.
  int shift;

  /// The grid for a tolerance squared, with cells more than `width` and at most twice `width` times `reach` wide.
  static Grid make(double limit, double width) {
    if (!is_finite(limit)) return {0, 0, 0};  // Every finite point is within it: one cell.
    double reach = std::sqrt(limit) * (1 + 1e-9);
    double clique = std::sqrt(limit / 3) * (1 - 1e-9);
    if (limit < 0x1p-1030) {  // Squares this small round to whole denormals.
      const double units = limit / std::numeric_limits<double>::denorm_min();
      reach = std::sqrt(units + 1) * 0x1p-537 * (1 + 1e-9);
      clique = std::sqrt(std::floor(units / 3) + 0.4) * 0x1p-537 * (1 - 1e-9);
    }
    const int fine = std::ilogb(clique);
    return {std::ldexp(1.0, -fine), reach, std::ilogb(2 * width * reach) - fine};
  }

  /// With a margin for rounding.
  [[nodiscard]] MW_INLINE double twice_reach_squared() const {
    constexpr double over_two_squared = 4.1;
    return over_two_squared * reach * reach;
  }

  /// The cells that hold every point up to `margin` away from the box `low..high`, which lies in one fine cell.
  template <class T>
  [[nodiscard]] MW_INLINE CellRange around(const Vec3<T>& low, const Vec3<T>& high, double margin) const {
    return between(low, -margin, high, margin);
  }

  /// The cells that the cube from `p` to `p + margin` touches.
  template <class T>
  [[nodiscard]] MW_INLINE CellRange ahead(const Vec3<T>& p, double margin) const {
    return between(p, 0, p, margin);
  }

  template <class T>
  [[nodiscard]] MW_INLINE Cell cell(const Vec3<T>& p) const {
    return around(p, p, 0).low;
  }

  /// Where `x` lies across its cell, in 1024ths. The top `shift` bits name the fine cell.
  [[nodiscard]] MW_INLINE u32 place(double x) const {
    const double scaled = x * scale;
    if (!(fabs(scaled) < crowded)) return 0;
    const double whole = floor(scaled);
    const u32 parts = 1024U >> shift;
    const auto part = static_cast<u32>((scaled - whole) * parts);
    const auto fine = static_cast<u32>(static_cast<i64>(whole) + offset()) & ((1U << shift) - 1);
    return fine * parts + (part < parts ? part : parts - 1);
  }

 private:
  /// Past this many fine cells, neighbouring doubles are out of reach and each value has a cell to itself.
  static constexpr double crowded = 0x1p58;

  MW_INLINE static i64 own_cell(double x) { return static_cast<i64>(canonical(x)); }

  /// Keeps round coordinates, zero above all, away from the walls of a cell.
  [[nodiscard]] MW_INLINE i64 offset() const { return (i64{7} << shift) >> 4; }

  [[nodiscard]] MW_INLINE bool is_ordinary(double x) const { return fabs(x * scale) < crowded; }

  template <class T>
  [[nodiscard]] MW_INLINE CellRange between(const Vec3<T>& low, double low_margin, const Vec3<T>& high,
                                            double high_margin) const {
    const auto each_axis = [&](auto cell_of) {
      return CellRange{{cell_of(low.x, low_margin), cell_of(low.y, low_margin), cell_of(low.z, low_margin)},
                       {cell_of(high.x, high_margin), cell_of(high.y, high_margin), cell_of(high.z, high_margin)}};
    };
    const auto ordinary_cell = [&](double x, double margin) {
      return (static_cast<i64>(floor((x + margin) * scale)) + offset()) >> shift;
    };
    const Vec3<double> p = vec3_cast<double>(low);
    if (is_ordinary(2 * (fabs(p.x) + fabs(p.y) + fabs(p.z)))) return each_axis(ordinary_cell);
    if (!is_finite(low)) {
      const Cell own{own_cell(low.x), own_cell(low.y), own_cell(low.z)};
      return {own, own};
    }
    return each_axis([&](double x, double margin) { return is_ordinary(x) ? ordinary_cell(x, margin) : own_cell(x); });
  }
};

}  // namespace meshweld
