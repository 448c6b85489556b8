#include "ops/topology/survey.hpp"

#include <algorithm>

#include "mesh/face_geometry.hpp"
#include "meshweld/bounds.hpp"
#include "ops/topology/facing.hpp"
#include "ops/topology/fans.hpp"

namespace meshweld {
namespace {

u64 count_parts(const FaceView& faces, u64 vertex_count) {
  Array<u32> parents = counting(vertex_count);
  Array<u32> used(vertex_count, 0);
  const UnionFind sets{parents.data()};
  parallel_for(faces.size(), [&](u64 f) {
    for (const u32 vertex : faces[f]) {
      atomic_store(used[vertex], 1);
      sets.join(vertex, faces[f][0]);
    }
  });
  return parallel_sum(vertex_count, [&](u64 v) { return used[v] != 0 && parents[v] == v; });
}

/// About the centre of the box, which matters only for an open mesh.
double signed_volume(const FaceView& faces, const View& points) {
  const Bounds box = bounds(points, on_this_cpu());
  const Point3 centre = Point3{box.min[0], box.min[1], box.min[2]} / 2 + Point3{box.max[0], box.max[1], box.max[2]} / 2;
  const Positions positions(points);
  std::vector<double> sums(divide_up(faces.size(), faces_in_a_sum));
  const auto sum_block = [&](u64 begin, u64 end) {
    double sum = 0;
    for (u64 f = begin; f < end; ++f) {
      if (!faces[f].empty()) sum += cone_volume(centre, positions[faces[f][0]], face_normal(positions, faces[f]));
    }
    sums[begin / faces_in_a_sum] = sum;
  };
  parallel_blocks(faces.size(), sum_block, faces_in_a_sum);
  double volume = 0;
  for (const double sum : sums) volume += sum;
  return volume;
}

std::vector<u32> vertices_with_several_fans(const Adjacency& adjacency) {
  const Array<u32> fans = find_fans(adjacency, [&](u32 half) { return adjacency.radial(half); });
  std::vector<u32> vertices = further_fans(adjacency, fans);
  for (u32& corner : vertices) corner = adjacency.from(corner);
  std::sort(vertices.begin(), vertices.end());
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
  return vertices;
}

}  // namespace

Topology count_edges_and_parts(const Adjacency& adjacency) {
  const auto count_edges = [&](u64 begin, u64 end) {
    Topology counts;
    for (auto half = static_cast<u32>(begin); half < end; ++half) {
      if (!adjacency.stands_for_edge(half)) continue;
      ++counts.edges;
      counts.open_edges += adjacency.is_open(half) ? 1 : 0;
      counts.non_manifold_edges += adjacency.is_crowded(half) ? 1 : 0;
    }
    return counts;
  };
  Topology total;
  for (const Topology& counts : map_blocks(adjacency.size(), count_edges)) {
    total.edges += counts.edges;
    total.open_edges += counts.open_edges;
    total.non_manifold_edges += counts.non_manifold_edges;
  }
  total.parts = count_parts(adjacency.faces(), adjacency.vertex_count());
  return total;
}

Chains::Chains(const Adjacency& adjacency, const std::vector<u32>& edges) {
  if (edges.empty()) return;
  Array<u32> parents = counting(adjacency.vertex_count());
  const UnionFind sets{parents.data()};
  for (const u32 edge : edges) {
    loops += sets.find(adjacency.from(edge)) == sets.find(adjacency.to(edge)) ? 1 : 0;
    sets.join(adjacency.from(edge), adjacency.to(edge));
  }
  Array<u32> chain_of_root(parents.size(), no_index);
  chain_of_edge.reserve(edges.size());
  for (const u32 edge : edges) {
    u32& chain = chain_of_root[sets.find(adjacency.from(edge))];
    if (chain == no_index) chain = static_cast<u32>(count++);
    chain_of_edge.push_back(chain);
  }
}

Survey::Survey(const Adjacency& adjacency, const View& positions) {
  static_cast<Topology&>(topology) = count_edges_and_parts(adjacency);
  if (topology.open_edges != 0) open_edges = adjacency.open_edges();
  if (topology.non_manifold_edges != 0) non_manifold_edges = adjacency.crowded_edges();
  flipped_edges = adjacency.edges_where([&](u32 half) { return adjacency.is_flipped(half); });
  non_manifold_vertices = vertices_with_several_fans(adjacency);

  const Shells shells(adjacency, plain_partners(adjacency), Positions(positions));
  const std::vector<bool> turns = shells_to_turn(shells, adjacency.faces(), Positions(positions));
  for (std::size_t shell = 0; shell < turns.size(); ++shell) {
    if (turns[shell] && shells.all[shell].is_wound_alike) inverted_parts.push_back(shells.all[shell].first_face);
  }
  for (const u32 edge : flipped_edges)
    unorientable_flips += shells.all[shells.shell_of_face[adjacency.face_of(edge)]].is_orientable ? 0 : 1;

  topology.non_manifold_vertices = non_manifold_vertices.size();
  topology.flipped_edges = flipped_edges.size();
  topology.holes = Chains(adjacency, open_edges).loops;
  topology.inverted_parts = inverted_parts.size();
  topology.volume = signed_volume(adjacency.faces(), positions);
}

}  // namespace meshweld
