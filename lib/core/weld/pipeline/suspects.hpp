// In a mesh that is already indexed, nearly every vertex merges with nothing. These steps find the suspects, a small
// superset of those that do, so that the weld proper can leave the rest alone. No result depends on which they are.
#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "weld/pipeline/grid.hpp"
#include "weld/pipeline/steps.hpp"

namespace meshweld::pipeline {

/// Items that are spread over `0..count` at random, none of them twice: one for each remainder by the size.
struct ItemSample {
  u32 size;
  u32 rounds;
  u32 left_over;

  ItemSample(u32 count, u32 wanted) : size(std::min(count, wanted)), rounds(count / size), left_over(count % size) {}

  MW_INLINE u32 operator[](u32 k) const {
    const u32 choices = rounds + (k < left_over ? 1 : 0);
    return k + size * (Hasher().add(k).finish() % choices);
  }
};

/// By the birthday problem, 8 sqrt(n) items hold about 32 pairs for each further copy of the average item.
inline ItemSample birthday_sample(u32 count) { return {count, 8 * static_cast<u32>(std::sqrt(count))}; }

/// More pairs than this in the sample, and over a third of the items are likely to be suspects.
inline constexpr u32 few_pairs = 12;

/// About how many pairs of the birthday sample have the same `hashes.own(item)`.
template <WeldEngine Engine, class Hashes>
u32 count_sampled_pairs(Engine& engine, u32 count, Hashes hashes) {
  constexpr u64 slots_per_item = 8;
  const ItemSample sample = birthday_sample(count);
  const u64 size = slots_per_item * sample.size;
  const auto table = engine.template zeroed<u32>(size);
  u32* tags = table.data();
  const auto meets_its_equal = [=] MW_HD(u32 k) {
    const u64 hash = hashes.own(sample[k]);
    const u32 tag = static_cast<u32>(hash) | 1U;
    return atomic_exchange(tags[slot_of(static_cast<u32>(hash >> 32), size)], tag) == tag;
  };
  return engine.mark(sample.size, meets_its_equal).count;
}

/// One hash for each item, which equal keys share.
template <class K>
struct KeyHashes {
  K key;

  [[nodiscard]] MW_INLINE u64 own(u32 item) const { return key.hasher(item, key.position(item)).wide(); }

  template <class Use>
  MW_INLINE void for_each(u32 item, Use use) const {
    use(own(item));
  }
};

template <WeldEngine Engine, class K>
bool are_mostly_distinct(Engine& engine, const K& key, u32 count) {
  return count >= engine.worth_sampling() && count_sampled_pairs(engine, count, KeyHashes<K>{key}) <= few_pairs;
}

/// The hashes of the cells that a cube at each point touches. Cubes overlap if their points are at most `margin` apart.
template <class T>
struct CellHashes {
  Space<T> space;
  Grid grid;
  double margin;

  /// For points up to so many tolerances apart, with cells at least `width` times as wide as that.
  CellHashes(const Space<T>& of, double tolerances, double width)
      : space(of), grid(Grid::make(of.limit, tolerances * width)), margin(tolerances * grid.reach) {}

  [[nodiscard]] MW_INLINE u64 own(u32 item) const {
    return cell_hasher(grid.cell(space.points[item]), space.label(item)).wide();
  }

  template <class Use>
  MW_INLINE void for_each(u32 item, Use use) const {
    const u32 label = space.label(item);
    static_cast<void>(grid.ahead(space.points[item], margin).any([&](const Cell& cell) {
      use(cell_hasher(cell, label).wide());
      return false;
    }));
  }
};

template <WeldEngine Engine, class T>
u64 estimate_hash_count(Engine& engine, u32 count, CellHashes<T> hashes) {
  const ItemSample sample = birthday_sample(count);
  const auto buffer = engine.template allocate<u64>(u64{sample.size} + 1);
  u64* counts = buffer.data();
  engine.for_each(sample.size, [=] MW_HD(u32 k) {
    counts[k] = 0;
    hashes.for_each(sample[k], [&](u64 /*hash*/) { ++counts[k]; });
  });
  return engine.prefix_sums(counts, sample.size) * count / sample.size;
}

inline constexpr double narrowest_cell_width = 2;

/// About how many pairs of the birthday sample are within so many tolerances, or not much further apart.
template <WeldEngine Engine, class T>
u32 count_near_pairs(Engine& engine, const Space<T>& space, u32 count, double tolerances) {
  return count_sampled_pairs(engine, count, CellHashes<T>(space, tolerances, narrowest_cell_width));
}

/// Marks each point that is within so many tolerances of another, and a few more. It takes what that has counted.
template <WeldEngine Engine, class T>
Marked<Engine> mark_suspects(Engine& engine, const Space<T>& space, u32 count, double tolerances, u32 near_pairs) {
  // Wider cells mean fewer hashes, until they start to hold neighbours that are out of reach.
  constexpr std::array<double, 2> wider{4, 16};
  constexpr u32 pairs_by_chance = 4;
  CellHashes<T> hashes(space, tolerances, narrowest_cell_width);
  for (const double width : wider) {
    const CellHashes<T> fewer(space, tolerances, width);
    if (count_sampled_pairs(engine, count, fewer) > near_pairs + pairs_by_chance) break;
    hashes = fewer;
  }
  const Stage stage(0.5);
  return engine.mark_repeats(count, hashes, estimate_hash_count(engine, count, hashes));
}

/// The same where it is worth it: not if the points are few, or most have such a neighbour.
template <WeldEngine Engine, class T>
std::optional<Marked<Engine>> mark_near_points(Engine& engine, const Space<T>& space, u32 count, double tolerances) {
  if (count < engine.worth_filtering()) return std::nullopt;
  const u32 pairs = count_near_pairs(engine, space, count, tolerances);
  if (pairs > few_pairs) return std::nullopt;
  return mark_suspects(engine, space, count, tolerances, pairs);
}

}  // namespace meshweld::pipeline
