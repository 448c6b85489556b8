// Rule 3 with `chain`: the connected components of "within the tolerance".
//
// Points are sorted by cell, and along a Morton curve inside it. The points of one fine cell, a run, are all within the
// tolerance of each other, so runs are what is joined, and one pair of points is enough to join two.
#pragma once

#include "base/union_find.hpp"
#include "rules/distance.hpp"
#include "weld/pipeline/grid.hpp"
#include "weld/pipeline/steps.hpp"

namespace meshweld::pipeline {

// Boxes over aligned blocks of 16, 256, ... points, so that a search can skip most of a crowded cell.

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

/// Moves bit k of a 10-bit number to bit 3k.
MW_INLINE u32 spread_bits(u32 v) {
  v = (v | v << 16) & 0x030000FFU;
  v = (v | v << 8) & 0x0300F00FU;
  v = (v | v << 4) & 0x030C30C3U;
  return (v | v << 2) & 0x09249249U;
}

template <class T>
struct Runs {
  Space<T> space;
  Grid grid;
  BoxTree<T> tree;       ///< Over the sorted points.
  const u32* items;      ///< The item behind each sorted point.
  Marks starts;          ///< The first sorted point of each run.
  const u32* begins;     ///< The same as a list, closed by the number of points.
  const u32* hashes;     ///< Of each run's cell, rising.
  const u32* directory;  ///< The first run of each of `buckets` ranges of hashes.
  u64 buckets;
  UnionFind sets;

  [[nodiscard]] MW_INLINE u32 run_of(u32 point) const { return starts.rank(point) - (starts.has(point) ? 0 : 1); }

  /// Joins a piece of a run, from `begin` to the next multiple of 16 at most, to the earlier runs that it touches.
  MW_HD void link_piece(u32 begin) const {
    const u32 run = run_of(begin);
    Box<T> box{tree.points[begin], tree.points[begin]};
    u32 end = begin + 1;
    for (; end < begins[run + 1] && end % BoxTree<T>::fan != 0; ++end) box.grow({tree.points[end], tree.points[end]});

    const u32 label = space.label(items[begin]);
    static_cast<void>(grid.around(box.low, box.high, grid.reach).any([&](const Cell& cell) {
      const u32 hash = hash_cell(cell, label);
      if (hash > hashes[run]) return false;
      for (u32 other = directory[slot_of(hash, buckets)]; other < run && hashes[other] <= hash; ++other) {
        // A run is less than the tolerance across, so most are ruled out by their first point.
        if (hashes[other] != hash || box.beyond(tree.points[begins[other]], grid.twice_reach_squared() + space.limit))
          continue;
        if (sets.find(run) != sets.find(other) && touches(begin, end, other)) sets.join(run, other);
      }
      return false;
    }));
  }

 private:
  [[nodiscard]] MW_HD bool touches(u32 begin, u32 end, u32 other) const {
    for (u32 a = begin; a < end; ++a) {
      const Vec3<T> p = tree.points[a];
      const auto joins = [&](u32 b) { return space.joins(items[a], p, items[b], tree.points[b]); };
      if (tree.any_near(begins[other], begins[other + 1], p, space.limit, joins)) return true;
    }
    return false;
  }
};

/// Features that the grid does not see are compared pair by pair inside a cell. This says whether one is too full for
/// that.
template <WeldEngine Engine>
bool has_crowded_cell(Engine& engine, const u64* sorted_keys, u32 count) {
  constexpr u32 crowd = 128;  // Far more corners than meet at a vertex of an ordinary mesh.
  const auto starts_crowd = [=] MW_HD(u32 k) { return sorted_keys[k] >> 32 == sorted_keys[k + crowd] >> 32; };
  return count > crowd && find_first(engine, count - crowd, starts_crowd) != no_index;
}

/// Gives each item the lowest item of its component.
template <WeldEngine Engine, class T>
void find_chains(Engine& engine, Space<T> space, u32 count, u32* anchors) {
  const Grid grid = Grid::make(space.limit, 2);
  auto key_buffer = engine.template allocate<u64>(count);
  auto item_buffer = engine.template allocate<u32>(count);
  u64* keys = key_buffer.data();
  u32* items = item_buffer.data();
  engine.for_each(count, [=] MW_HD(u32 i) {
    const Vec3<T> p = space.points[i];
    const u32 curve =
        spread_bits(grid.place(p.x)) << 2 | spread_bits(grid.place(p.y)) << 1 | spread_bits(grid.place(p.z));
    keys[i] = u64{hash_cell(grid.cell(p), space.label(i))} << 32 | curve;
    items[i] = i;
  });
  engine.sort_by_key(keys, items, count);
  report_progress(1, 3);
  if constexpr (std::is_same_v<T, double>) {
    if (space.span_count != 0 && has_crowded_cell(engine, keys, count))
      return engine.sweep_chains(space, count, anchors);
  }

  auto point_buffer = gather_points(engine, space.points, items, count);
  auto box_buffer = engine.template allocate<Box<T>>(BoxTree<T>::boxes_for(count));
  const BoxTree<T> tree{point_buffer.data(), box_buffer.data(), count};
  fill_boxes(engine, tree);

  // With further features to compare, sharing a fine cell proves nothing, and each point is a run.
  const Grid fine{grid.scale, grid.reach, 0};
  auto starts = engine.mark(count, [=] MW_HD(u32 k) {
    return k == 0 || space.span_count != 0 || space.label(items[k]) != space.label(items[k - 1]) ||
           !(fine.cell(tree.points[k]) == fine.cell(tree.points[k - 1]));
  });
  const u32 run_count = starts.count;
  const u64 buckets = 2 * divide_up(run_count, 2);
  auto begin_buffer = select(engine, starts, nullptr, count, 1);
  auto hash_buffer = engine.template allocate<u32>(run_count);
  auto parent_buffer = engine.template allocate<u32>(run_count);
  auto directory_buffer = engine.template allocate<u32>(buckets);
  u32* begins = begin_buffer.data();
  u32* hashes = hash_buffer.data();
  u32* parents = parent_buffer.data();
  u32* directory = directory_buffer.data();
  engine.for_each(run_count, [=] MW_HD(u32 run) {
    hashes[run] = static_cast<u32>(keys[begins[run]] >> 32);
    parents[run] = run;
    if (run == 0) begins[run_count] = count;
  });
  engine.for_each(buckets, [=] MW_HD(u32 bucket) {
    directory[bucket] =
        static_cast<u32>(first_not(run_count, [&](u64 r) { return slot_of(hashes[r], buckets) < bucket; }));
  });

  const Runs<T> runs{space, grid, tree, items, starts.marks(), begins, hashes, directory, buckets, {parents}};
  engine.for_each(count, [=] MW_HD(u32 k) {
    if (k % BoxTree<T>::fan == 0 || runs.starts.has(k)) runs.link_piece(k);
  });

  report_progress(9, 10);
  auto lowest_buffer = engine.template zeroed<u32>(run_count);
  u32* lowest = lowest_buffer.data();
  engine.for_each(count, [=] MW_HD(u32 k) { offer_lowest(lowest[runs.sets.find(runs.run_of(k))], items[k]); });
  engine.for_each(count, [=] MW_HD(u32 k) { anchors[items[k]] = ~lowest[runs.sets.find(runs.run_of(k))]; });
}

}  // namespace meshweld::pipeline
