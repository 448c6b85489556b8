// A fan is a set of corners at one vertex whose faces are joined through edges. A manifold vertex has one.
#pragma once

#include "base/union_find.hpp"
#include "mesh/adjacency.hpp"
#include "mesh/columns.hpp"

namespace meshweld {

/// A union-find forest over the corners, whose roots are the first corners of the fans. `joined_to(half)` is a
/// half-edge of the same edge, or `no_index`.
template <class JoinedTo>
Array<u32> find_fans(const Adjacency& adjacency, const JoinedTo& joined_to) {
  Array<u32> parents = counting(adjacency.size());
  const UnionFind fans{parents.data()};
  parallel_for(adjacency.size(), [&](u64 corner) {
    const auto half = static_cast<u32>(corner);
    if (adjacency.is_collapsed(half)) return fans.join(half, adjacency.next(half));
    const u32 other = joined_to(half);
    if (other == no_index || other <= half) return;
    fans.join(half, adjacency.corner_at(other, adjacency.from(half)));
    fans.join(adjacency.next(half), adjacency.corner_at(other, adjacency.to(half)));
  });
  return parents;
}

/// The first corners, in order, of the fans that are not the first at their vertex.
inline std::vector<u32> further_fans(const Adjacency& adjacency, const Array<u32>& fan_parents) {
  const std::vector<u32> roots = parallel_select(adjacency.size(), [&](u32 c) { return fan_parents[c] == c; });
  std::vector<bool> has_fan(adjacency.vertex_count(), false);
  std::vector<u32> further;
  for (const u32 root : roots) {
    if (has_fan[adjacency.from(root)]) further.push_back(root);
    has_fan[adjacency.from(root)] = true;
  }
  return further;
}

}  // namespace meshweld
