// `apply_means` on either engine.
#pragma once

#include "rules/means.hpp"
#include "weld/pipeline/apply.hpp"

namespace meshweld::pipeline {

/// Which old vertices share a mean. A group has the number of one of its new vertices.
struct MeanGroups {
  const u32* remap;
  const u32* firsts;  ///< For each new vertex, its source, or for positions its anchor.

  [[nodiscard]] MW_INLINE u32 of_new_vertex(u32 vertex) const { return remap[firsts[vertex]]; }

  /// In a cloud, each table on the way from a member to its sums misses the cache. A GPU has other threads to run.
  MW_INLINE void fetch_ahead(u32 member, u32 old_count, const MeanSums& sums) const {
    constexpr u32 lead = 8;
    if (on_gpu || old_count - member <= 3 * lead) return;
    prefetch(&firsts[remap[member + 3 * lead]]);
    const u32 first = firsts[remap[member + 2 * lead]];
    prefetch(&remap[first]);
    prefetch(sums.values.data + first * sums.values.stride);
    const u32 group = of_new_vertex(remap[member + lead]);
    prefetch(&sums.magnitudes[group]);
    if (sums.sums != nullptr) prefetch(sums.row(group));
  }
};

/// The rows hold the first members' values.
template <WeldEngine Engine>
void write_means(Engine& engine, const View& from, MeanGroups groups, u32 new_count, Mean kind, const Destination& to) {
  if (to.data == nullptr || kind == Mean::first) return;
  const auto old_count = static_cast<u32>(from.count);
  const auto magnitudes = engine.template zeroed<u32>(new_count);
  MeanSums sums{stream_of(from), magnitudes.data(), nullptr};
  const u64 largest = engine.largest(old_count, [=] MW_HD(u32 v) {
    groups.fetch_ahead(v, old_count, sums);
    const u32 vertex = groups.remap[v];
    return sums.measure(v, groups.firsts[vertex], groups.of_new_vertex(vertex));
  });
  if (largest == 0) return;

  const auto sum_buffer = engine.template zeroed<u64>(u64{new_count} * (from.components + 1));
  sums.sums = sum_buffer.data();
  engine.for_each(old_count, [=] MW_HD(u32 v) {
    groups.fetch_ahead(v, old_count, sums);
    const u32 group = groups.of_new_vertex(groups.remap[v]);
    if (sums.has_mean(group)) sums.count(group);
  });
  engine.for_each(old_count, [=] MW_HD(u32 v) {
    groups.fetch_ahead(v, old_count, sums);
    const u32 vertex = groups.remap[v];
    const u32 group = groups.of_new_vertex(vertex);
    if (sums.has_mean(group)) sums.add(v, groups.firsts[vertex], group);
  });
  auto* rows = static_cast<std::byte*>(to.data);
  const u64 step = to.stride != 0 ? to.stride : from.row_size();
  engine.for_each(new_count, [=] MW_HD(u32 vertex) {
    const u32 group = groups.of_new_vertex(vertex);
    if (sums.has_mean(group)) sums.write(groups.firsts[vertex], group, kind, rows + vertex * step);
  });
}

template <WeldEngine Engine>
double apply_means(Engine& engine, const Vertices& vertices, const WeldView& weld, std::span<const Mean> kinds,
                   const VertexBuffers& out, Order order) {
  check_table(engine, weld.remap, weld.anchors.size(), "remap");
  apply_weld(engine, vertices, weld, out, order);
  const auto count = static_cast<u32>(weld.sources.size());
  if (count == 0 || weld.remap.empty()) return 0;
  for (std::size_t a = 0; a < kinds.size(); ++a) {
    write_means(engine, vertices.attributes[a].values, {weld.remap.data(), weld.sources.data()}, count, kinds[a],
                out.attributes[a]);
  }
  write_means(engine, vertices.positions, {weld.remap.data(), weld.anchors.data()}, count, Mean::number, out.positions);
  if (out.positions.data == nullptr) return 0;
  const View& before = vertices.positions;
  const View after{out.positions.data, count, before.type, before.components, out.positions.stride};
  return largest_move(engine, before, after, weld.remap, nullptr);
}

}  // namespace meshweld::pipeline
