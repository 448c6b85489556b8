#include "base/arguments.hpp"
#include "base/union_find.hpp"
#include "mesh/columns.hpp"
#include "mesh/edges.hpp"

namespace meshweld {

Topology topology(const FaceView& faces, u64 vertex_count) {
  check_vertex_count(vertex_count);
  check_layout(faces);
  check_indices(faces.indices, vertex_count);
  const Edges edges(faces, vertex_count);
  Topology result;
  result.edges = edges.count([](u32 /*low*/, u32 /*high*/, u64 /*uses*/) { return true; });
  result.open_edges = edges.count([](u32 /*low*/, u32 /*high*/, u64 uses) { return uses == 1; });
  result.non_manifold_edges = edges.count([](u32 /*low*/, u32 /*high*/, u64 uses) { return uses > 2; });

  Array<u32> parents = counting(vertex_count);
  Array<u32> used(vertex_count, 0);
  const UnionFind sets{parents.data()};
  parallel_for(faces.size(), [&](u64 f) {
    for (const u32 vertex : faces[f]) {
      atomic_store(used[vertex], 1);
      sets.join(vertex, faces[f][0]);
    }
  });
  result.parts = parallel_sum(vertex_count, [&](u64 v) { return used[v] != 0 && parents[v] == v; });
  return result;
}

}  // namespace meshweld
