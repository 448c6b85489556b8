// One walk around each vertex shows that it has a single fan. Only the corners at the others go into a union-find.
#include "ops/topology/fans.hpp"

#include <algorithm>

#include "base/union_find.hpp"
#include "mesh/bulk.hpp"
#include "mesh/columns.hpp"

namespace meshweld {
namespace {

/// Marks the corners of a fan, at a vertex where each edge is open or has two faces that are wound alike.
void walk_fan(const Adjacency& adjacency, u32 corner, u8* is_reached) {
  is_reached[corner] = 1;
  for (u32 leaving = corner; !adjacency.is_open(leaving); is_reached[leaving] = 1) {
    leaving = adjacency.next(adjacency.radial(leaving));
    if (leaving == corner) return;
  }
  for (u32 arriving = adjacency.previous(corner); !adjacency.is_open(arriving);
       arriving = adjacency.previous(adjacency.radial(arriving)))
    is_reached[adjacency.radial(arriving)] = 1;
}

/// In order, the corners at the vertices that may have several fans.
std::vector<u32> doubtful_corners(const Adjacency& adjacency) {
  Array<u32> corner_at = filled(adjacency.vertex_count(), no_index);
  parallel_for(adjacency.size(),
               [some_corner = corner_at.data(), vertex_of = adjacency.faces().indices.data()](u64 corner) {
                 atomic_store(some_corner[vertex_of[corner]], static_cast<u32>(corner));
               });
  const auto doubt = [&](u32 vertex) { atomic_store(corner_at[vertex], no_index); };
  parallel_for(adjacency.irregular_halves().size(), [&](u64 k) {
    const u32 half = adjacency.irregular_halves()[k];
    if (adjacency.is_open(half)) return;
    doubt(adjacency.from(half));
    doubt(adjacency.to(half));
  });

  Array<u8> is_reached = filled<u8>(adjacency.size(), 0);
  parallel_for(corner_at.size(), [&](u64 vertex) {
    if (corner_at[vertex] != no_index) walk_fan(adjacency, corner_at[vertex], is_reached.data());
  });
  const std::vector<u32> missed =
      parallel_select(is_reached.size(), [reached = is_reached.data()](u32 corner) { return reached[corner] == 0; });
  if (missed.empty()) return {};
  for (const u32 corner : missed) doubt(adjacency.from(corner));
  return parallel_select(adjacency.size(), [&](u32 corner) { return corner_at[adjacency.from(corner)] == no_index; });
}

}  // namespace

std::vector<FanCorner> further_fans(const Adjacency& adjacency, std::span<const u32> partners) {
  const std::vector<u32> corners = doubtful_corners(adjacency);
  if (corners.empty()) return {};
  Array<u32> parents = counting(corners.size());
  const UnionFind fans{parents.data()};
  parallel_for(corners.size(), [&](u64 k) {
    const u32 corner = corners[k];
    const auto join_with = [&](u32 other) {
      fans.join(static_cast<u32>(k), static_cast<u32>(std::ranges::lower_bound(corners, other) - corners.begin()));
    };
    if (adjacency.is_collapsed(corner)) join_with(adjacency.next(corner));
    for (const u32 side : {corner, adjacency.previous(corner)}) {
      const u32 across = partners.empty() ? adjacency.radial(side) : partners[side];
      if (across != no_index && across > side) join_with(adjacency.corner_at(across, adjacency.from(corner)));
    }
  });

  std::vector<bool> has_fan(adjacency.vertex_count(), false);
  std::vector<bool> is_further(corners.size(), false);
  std::vector<FanCorner> further;
  for (u32 k = 0; k < corners.size(); ++k) {
    const u32 first = fans.find(k);
    if (first == k) {
      is_further[k] = has_fan[adjacency.from(corners[k])];
      has_fan[adjacency.from(corners[k])] = true;
    }
    if (is_further[first]) further.push_back({corners[k], corners[first]});
  }
  return further;
}

}  // namespace meshweld
