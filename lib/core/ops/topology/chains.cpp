#include "ops/topology/chains.hpp"

#include "base/union_find.hpp"
#include "mesh/bulk.hpp"
#include "mesh/columns.hpp"

namespace meshweld {
namespace {

/// A union-find forest over the vertices.
Array<u32> join_ends(const Adjacency& adjacency, const std::vector<u32>& edges) {
  Array<u32> parents = counting(adjacency.vertex_count());
  const UnionFind sets{parents.data()};
  parallel_for(edges.size(), [&](u64 k) { sets.join(adjacency.from(edges[k]), adjacency.to(edges[k])); });
  return parents;
}

}  // namespace

Chains::Chains(const Adjacency& adjacency, const std::vector<u32>& edges) {
  if (edges.empty()) return;
  Array<u32> parents = join_ends(adjacency, edges);
  const UnionFind sets{parents.data()};
  Array<u32> chain_of_root = filled(parents.size(), no_index);
  chain_of_edge.reserve(edges.size());
  for (const u32 edge : edges) {
    u32& chain = chain_of_root[sets.find(adjacency.from(edge))];
    if (chain == no_index) chain = static_cast<u32>(count++);
    chain_of_edge.push_back(chain);
  }
}

u64 count_loops(const Adjacency& adjacency, const std::vector<u32>& edges) {
  if (edges.empty()) return 0;
  const Array<u32> parents = join_ends(adjacency, edges);
  const u64 edges_in_forest = parallel_sum(parents.size(), [&](u64 vertex) { return parents[vertex] != vertex; });
  return edges.size() - edges_in_forest;
}

}  // namespace meshweld
