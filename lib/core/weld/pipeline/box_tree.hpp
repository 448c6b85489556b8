// Boxes over aligned blocks of 16, 256, ... points, so that a search can skip most of a crowded cell.
#pragma once

#include "rules/distance.hpp"
#include "weld/pipeline/steps.hpp"

namespace meshweld::pipeline {

template <class T>
struct Box {
  Vec3<T> low, high;

  MW_INLINE void grow(const Box& o) {
    low = {lesser(low.x, o.low.x), lesser(low.y, o.low.y), lesser(low.z, o.low.z)};
    high = {greater(high.x, o.high.x), greater(high.y, o.high.y), greater(high.z, o.high.z)};
  }

  /// Whether no point of the box is within the limit of `p`. Rounding is monotonic, so this never errs.
  [[nodiscard]] MW_INLINE bool beyond(const Vec3<T>& p, double limit) const {
    const Vec3<T> nearest{lesser(high.x, greater(low.x, p.x)), lesser(high.y, greater(low.y, p.y)),
                          lesser(high.z, greater(low.z, p.z))};
    return is_finite(p) && squared_distance(p, nearest) > limit;
  }

 private:
  MW_INLINE static bool is_nan(T a) { return canonical(a) == Ieee<T>::nan; }
  // Both prefer a number to a NaN.
  MW_INLINE static T lesser(T a, T b) { return b < a || is_nan(a) ? b : a; }
  MW_INLINE static T greater(T a, T b) { return b > a || is_nan(a) ? b : a; }
};

template <class T>
struct BoxTree {
  static constexpr u32 fan_bits = 4;
  static constexpr u32 fan = 1U << fan_bits;

  const Vec3<T>* points;
  Box<T>* boxes;  ///< Level 1, then level 2 and so on. Only whole blocks have a box.
  u64 count;

  static u64 boxes_for(u64 count) { return count / (fan - 1) + 1; }

  [[nodiscard]] MW_INLINE Box<T>* level(u32 number) const {
    Box<T>* first = boxes;
    for (u32 below = 1; below < number; ++below) first += count >> (below * fan_bits);
    return first;
  }

  /// Whether `accept` returns true for a point of `begin..end`. Blocks beyond the limit of `p` are skipped.
  template <class Accept>
  [[nodiscard]] MW_INLINE bool any_near(u64 begin, u64 end, const Vec3<T>& p, double limit, Accept accept) const {
    while (begin < end) {
      u32 height = 0;
      for (u64 size = fan; begin % size == 0 && begin + size <= end; size *= fan) ++height;
      while (height != 0 && !level(height)[begin >> (height * fan_bits)].beyond(p, limit)) --height;
      if (height == 0 && accept(static_cast<u32>(begin))) return true;
      begin += u64{1} << (height * fan_bits);
    }
    return false;
  }
};

template <WeldEngine Engine, class T>
void fill_boxes(Engine& engine, BoxTree<T> tree) {
  constexpr u32 fan = BoxTree<T>::fan;
  const auto blocks_at = [&](u32 height) { return tree.count >> (height * BoxTree<T>::fan_bits); };
  for (u32 height = 1; blocks_at(height) != 0; ++height) {
    engine.for_each(blocks_at(height), [=] MW_HD(u32 block) {
      const auto child = [&](u64 at) {
        return height == 1 ? Box<T>{tree.points[at], tree.points[at]} : tree.level(height - 1)[at];
      };
      Box<T> box = child(u64{block} * fan);
      for (u32 k = 1; k < fan; ++k) box.grow(child(u64{block} * fan + k));
      tree.level(height)[block] = box;
    });
  }
}

}  // namespace meshweld::pipeline
