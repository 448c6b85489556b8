#pragma once

#include <bit>

#include "blocks/kept.hpp"
#include "weld/pipeline/grid.hpp"

namespace meshweld::blocks {

/// Cells that tell cheaply which points can be within a tolerance of which.
class SearchGrid {
 public:
  /// The cells are at least `least_width` wide, and so many tolerances.
  SearchGrid(double tolerance, double least_tolerances_in_a_cell, double least_width = 0) {
    if (tolerance != 0) margin_ = Grid::make(tolerance * tolerance, 1).reach;
    width_ = std::max(least_width, least_tolerances_in_a_cell * std::max(tolerance, margin_));
    grid_ = Grid::make(width_ * width_, 1);
  }

  /// No cell is narrower, and none is over twice as wide.
  [[nodiscard]] double width() const { return width_; }

  template <class T>
  [[nodiscard]] MW_INLINE u64 hash_of_cell(const Vec3<T>& point) const {
    return cell_hasher(grid_.cell(point), 0).wide();
  }

  /// Calls `use` with the hash of each cell that can hold a point within the tolerance of this one.
  template <class T, class Use>
  void for_each_cell_near(const Vec3<T>& point, const Use& use) const {
    if (margin_ == 0) return use(hash_of_cell(point));
    for_each_cell_in(grid_.around(point, point, margin_), use);
  }

  /// The same for all points of a finite box. Returns false, and does nothing, if those are over `most_cells`.
  template <class T, class Use>
  bool for_each_cell_near(const Vec3<T>& low, const Vec3<T>& high, u64 most_cells, const Use& use) const {
    const CellRange range{grid_.around(low, low, margin_).low, grid_.around(high, high, margin_).high};
    const auto count_between = [&](i64 first, i64 last) {
      return std::min(static_cast<u64>(last) - static_cast<u64>(first), most_cells) + 1;
    };
    const u64 count = count_between(range.low.x, range.high.x) * count_between(range.low.y, range.high.y) *
                      count_between(range.low.z, range.high.z);
    if (count > most_cells) return false;
    for_each_cell_in(range, use);
    return true;
  }

 private:
  template <class Use>
  static void for_each_cell_in(const CellRange& range, const Use& use) {
    static_cast<void>(range.any([&](const Cell& cell) {
      use(cell_hasher(cell, 0).wide());
      return false;
    }));
  }

  Grid grid_{};
  double margin_ = 0;
  double width_ = 0;
};

/// Searches skip or take so many points at a time.
inline constexpr u64 run_length = 64;

/// Calls `use` with each cell that the points from `first` up to `end` can reach, and perhaps with others. Points that
/// follow each other mostly lie together, and so one box stands for all that stay near the first of them.
template <class Point, class Use>
void for_each_cell_near_run(const SearchGrid& grid, const Point& point, u64 first, u64 end, const Use& use) {
  using T = decltype(point(first).x);
  constexpr double widths_across_a_box = 4;
  const auto reach =
      static_cast<T>(std::min<double>(widths_across_a_box * grid.width(), std::numeric_limits<T>::max()));
  while (first < end) {
    const Vec3<T> start = point(first);
    Vec3<T> low = start;
    Vec3<T> high = start;
    u64 next = first + 1;
    for (; next < end; ++next) {
      const Vec3<T> p = point(next);
      const T steps = std::abs(p.x - start.x) + std::abs(p.y - start.y) + std::abs(p.z - start.z);
      if (!(steps <= reach)) break;  // As it does for any that is not finite.
      low = {std::min(low.x, p.x), std::min(low.y, p.y), std::min(low.z, p.z)};
      high = {std::max(high.x, p.x), std::max(high.y, p.y), std::max(high.z, p.z)};
    }
    if (next == first + 1 || !grid.for_each_cell_near(low, high, next - first, use)) {
      for (; first < next; ++first) grid.for_each_cell_near(point(first), use);
    }
    first = next;
  }
}

/// A Bloom filter with one bit for each hash. It may hold too many, but never too few.
class CellFilter {
 public:
  CellFilter(u64 expected, u64 bits_for_each)
      : shift_(std::countl_zero(std::max(expected * bits_for_each, word_bits))),
        words_((~u64{0} >> shift_) / word_bits + 1, 0) {}

  void add(u64 hash) { words_[(hash >> shift_) / word_bits] |= u64{1} << (hash >> shift_) % word_bits; }
  [[nodiscard]] bool has(u64 hash) const {
    return (words_[(hash >> shift_) / word_bits] >> (hash >> shift_) % word_bits & 1) != 0;
  }

 private:
  static constexpr u64 word_bits = 64;
  int shift_;
  Array<u64> words_;
};

}  // namespace meshweld::blocks
