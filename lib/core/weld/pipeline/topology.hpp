// `Topology` by sorting edges, for a GPU. The CPU has an `Adjacency` for that, which tells more.
#pragma once

#include "base/union_find.hpp"
#include "meshweld/topology.hpp"
#include "weld/pipeline/corners.hpp"

namespace meshweld::pipeline {

/// The edge of each side of the faces, sorted.
struct SortedEdges {
  static constexpr u64 collapsed = ~u64{0};
  const u64* edges;
  u32 count;

  /// Whether an edge with at least so many faces starts here.
  [[nodiscard]] MW_INLINE bool starts_edge(u32 at, u32 least_faces) const {
    if (edges[at] == collapsed || (at != 0 && edges[at - 1] == edges[at])) return false;
    return count - at >= least_faces && edges[at + least_faces - 1] == edges[at];
  }
};

template <WeldEngine Engine>
u32 count_edges(Engine& engine, SortedEdges sorted, u32 least_faces) {
  return engine.mark(sorted.count, [=] MW_HD(u32 at) { return sorted.starts_edge(at, least_faces); }).count;
}

template <WeldEngine Engine>
u32 count_parts(Engine& engine, Corners corners, u32 vertex_count) {
  const auto parents = engine.template allocate<u32>(vertex_count);
  const auto flags = engine.template zeroed<u32>(vertex_count);
  const UnionFind parts{parents.data()};
  u32* is_used = flags.data();
  engine.for_each(vertex_count, [=] MW_HD(u32 v) { parts.parents[v] = v; });
  engine.for_each(corners.count, [=] MW_HD(u32 corner) {
    atomic_store(is_used[corners.vertices[corner]], 1);
    parts.join(corners.vertices[corner], corners.vertices[corners.start(corners.face_of(corner))]);
  });
  return engine.mark(vertex_count, [=] MW_HD(u32 v) { return is_used[v] != 0 && parts.parents[v] == v; }).count;
}

template <WeldEngine Engine>
Topology find_topology(Engine& engine, const FaceView& faces, u32 vertex_count) {
  const CheckedCorners<Engine> checked = check_corners(engine, faces, vertex_count);
  const Corners corners = checked.corners;
  if (corners.count == 0) return {};
  const auto edge_buffer = engine.template allocate<u64>(corners.count);
  const auto unused_items = engine.template zeroed<u32>(corners.count);
  u64* edges = edge_buffer.data();
  engine.for_each(corners.count, [=] MW_HD(u32 corner) {
    const u64 from = corners.vertices[corner];
    const u64 to = corners.vertices[corners.next(corner, corners.face_of(corner))];
    const u64 edge = from < to ? from << 32 | to : to << 32 | from;
    edges[corner] = from == to ? SortedEdges::collapsed : edge;
  });
  engine.sort_by_key(edges, unused_items.data(), corners.count);

  const SortedEdges sorted{edges, corners.count};
  const u32 all = count_edges(engine, sorted, 1);
  return {.edges = all,
          .open_edges = all - count_edges(engine, sorted, 2),
          .non_manifold_edges = count_edges(engine, sorted, 3),
          .parts = count_parts(engine, corners, vertex_count)};
}

}  // namespace meshweld::pipeline
