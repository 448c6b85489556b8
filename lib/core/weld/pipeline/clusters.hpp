// Rule 3, with the points that cannot matter left out of each costly search.
#pragma once

#include "weld/pipeline/anchors.hpp"
#include "weld/pipeline/chains.hpp"
#include "weld/pipeline/subspace.hpp"
#include "weld/pipeline/suspects.hpp"

namespace meshweld::pipeline {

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
