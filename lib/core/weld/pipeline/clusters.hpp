// Rule 3, with the points that cannot matter left out of each costly search.
#pragma once

#include <array>

#include "rules/distance.hpp"
#include "weld/pipeline/chains.hpp"
#include "weld/pipeline/grid.hpp"
#include "weld/pipeline/subspace.hpp"
#include "weld/pipeline/suspects.hpp"

namespace meshweld::pipeline {

// Rule 3 in parallel rounds.
//
// In a round, a point becomes an anchor if no unsettled earlier point can be within twice the tolerance. No earlier
// anchor can then appear that shares a point with it, so every unsettled point within the tolerance joins it for good,
// and what is left is the same problem on fewer points. The test needs only the lowest unsettled point of each cell.
// Cells that collide in the table act as one, which delays a point and never misplaces it.

/// The lowest unsettled point of each cell.
struct CellTable {
  u32* words;
  u64 size;
  u32 salt;

  [[nodiscard]] MW_INLINE u32& word(const Cell& cell, u32 label) const {
    return words[slot_of(hash_cell(cell, label, salt), size)];
  }
  /// `no_index` for an empty cell.
  [[nodiscard]] MW_INLINE u32 lowest(const Cell& cell, u32 label) const { return ~word(cell, label); }
};

/// Writes the anchors of the points of `todo` that it can settle, and marks the others.
template <WeldEngine Engine, class T>
Marked<Engine> settle_round(Engine& engine, Space<T> space, Grid grid, u32 round, const u32* todo, u32 left,
                            u32* anchors) {
  auto words = engine.template zeroed<u32>(2 * u64{left});
  const CellTable table{words.data(), 2 * u64{left}, round};
  engine.for_each(left, [=] MW_HD(u32 k) {
    const u32 i = row_of(todo, k);
    offer_lowest(table.word(grid.cell(space.points[i]), space.label(i)), k);
  });

  auto fresh = engine.mark(left, [=] MW_HD(u32 k) {
    const u32 i = row_of(todo, k);
    const Vec3<T> p = space.points[i];
    const Cell own = grid.cell(p);
    const u32 lowest = table.lowest(own, space.label(i));
    anchors[i] = lowest;
    return lowest == k && !grid.around(p, p, 2 * grid.reach).any([&](const Cell& cell) {
      return !(cell == own) && table.lowest(cell, space.label(i)) < k;
    });
  });

  const Marks is_anchor = fresh.marks();
  return engine.mark(left, [=] MW_HD(u32 k) {
    const u32 i = row_of(todo, k);
    const Vec3<T> p = space.points[i];
    const auto join = [&](u32 candidate) {
      if (candidate > k || !is_anchor.has(candidate)) return false;
      const u32 anchor = row_of(todo, candidate);
      if (!space.joins(i, p, anchor, space.points[anchor])) return false;
      anchors[i] = anchor;
      return true;
    };
    return !join(anchors[i]) && !grid.around(p, p, grid.reach).any([&](const Cell& cell) {
      return join(table.lowest(cell, space.label(i)));
    });
  });
}

/// Gives each item its anchor.
template <WeldEngine Engine, class T>
void find_anchors(Engine& engine, const Space<T>& space, u32 count, u32* anchors) {
  if (engine.sweep_in_parallel(space, count, anchors)) return;

  // Wide cells spare most points a look next door, but settle one anchor each a round: narrow them if that is slow.
  constexpr std::array<double, 3> widths{8, 2, 1};
  std::size_t width = 0;
  Buffer<Engine, u32> todo;
  u32 left = count;
  u32 settled = count;
  bool narrowest = false;
  for (u32 round = 0; left != 0 && engine.worth_a_round(left, settled, narrowest); ++round) {
    auto rest = settle_round(engine, space, Grid::make(space.limit, widths[width]), round, todo.data(), left, anchors);
    todo = select(engine, rest, todo.data(), left);
    settled = left - rest.count;
    left = rest.count;
    report_progress(count - left, count);
    narrowest = width + 1 == widths.size();
    if (settled < left / 3 && !narrowest) ++width;
  }
  if (todo.data() == nullptr) return engine.sweep(space, count, anchors);
  cluster_subspace(engine, space, todo.data(), left, anchors,
                   [&](const Space<T>& rest, u32 size, u32* found) { engine.sweep(rest, size, found); });
}

/// Points of two clusters can only touch if their anchors are within so many tolerances.
inline constexpr double reach_between_anchors = 3;

/// Whether the points lie in tight clumps that are far apart, as the corners of a noisy soup do. Much wider cells then
/// hold hardly more pairs.
template <WeldEngine Engine, class T>
bool lie_in_clumps(Engine& engine, const Space<T>& space, u32 count) {
  if (count < engine.worth_filtering() || space.span_count != 0) return false;
  constexpr double width = 2;
  const u32 near_pairs = count_sampled_pairs(engine, count, CellHashes<T>(space, 1, width));
  const u32 wider_pairs = count_sampled_pairs(engine, count, CellHashes<T>(space, 2 * reach_between_anchors, width));
  const bool is_saturated = wider_pairs > birthday_sample(count).size / 2;
  return near_pairs > few_pairs && wider_pairs < 2 * near_pairs && !is_saturated;
}

/// Marks the points whose cluster may touch another.
template <WeldEngine Engine, class T>
std::optional<Marked<Engine>> mark_touching_clusters(Engine& engine, const Space<T>& space, u32 count,
                                                     const u32* anchors) {
  auto leading = engine.mark(count, [=] MW_HD(u32 i) { return anchors[i] == i; });
  const auto leaders = select(engine, leading, nullptr, count);
  const Subspace<Engine, T> packed = pack_subspace(engine, space, leaders.data(), leading.count);
  const auto near = mark_near_points(engine, packed.space, leading.count, reach_between_anchors);
  if (!near) return std::nullopt;
  const Marks is_leader = leading.marks();
  const Marks is_near = near->marks();
  return engine.mark(count, [=] MW_HD(u32 i) { return is_near.has(is_leader.rank(anchors[i])); });
}

/// A cluster without `chain` is connected, and costs far less to find. One that touches no other is a whole component.
template <WeldEngine Engine, class T>
void find_chains_from_clusters(Engine& engine, const Space<T>& space, u32 count, u32* anchors) {
  std::optional<Marked<Engine>> touching;
  if (lie_in_clumps(engine, space, count)) {
    in_stage(0.6, [&] { find_anchors(engine, space, count, anchors); });
    touching = mark_touching_clusters(engine, space, count, anchors);
  }
  if (!touching) return find_chains(engine, space, count, anchors);
  const auto items = select(engine, *touching, nullptr, count);
  cluster_subspace(engine, space, items.data(), touching->count, anchors,
                   [&](const Space<T>& rest, u32 size, u32* found) { find_chains(engine, rest, size, found); });
}

/// Gives each item its anchor.
template <WeldEngine Engine, class T>
void find_clusters(Engine& engine, const Space<T>& space, u32 count, bool chain, u32* anchors) {
  const auto cluster = [&](const Space<T>& points, u32 size, u32* found) {
    if (chain) {
      find_chains_from_clusters(engine, points, size, found);
    } else {
      find_anchors(engine, points, size, found);
    }
  };
  auto suspects = mark_near_points(engine, space, count, 1);
  if (!suspects) return cluster(space, count, anchors);
  write_counting(engine, count, anchors);
  const auto items = select(engine, *suspects, nullptr, count);
  cluster_subspace(engine, space, items.data(), suspects->count, anchors, cluster);
}

}  // namespace meshweld::pipeline
