#include "ops/topology/components.hpp"

#include "base/union_find.hpp"
#include "mesh/bulk.hpp"
#include "mesh/columns.hpp"
#include "mesh/face_geometry.hpp"

namespace meshweld {

Components::Components(const Adjacency& adjacency)
    : corner_of_vertex(filled(adjacency.vertex_count(), no_index)), part_of_vertex(adjacency.vertex_count()) {
  Array<u32> parents = counting(adjacency.vertex_count());
  const UnionFind sets{parents.data()};
  parallel_for(adjacency.faces().size(), [sets, faces = adjacency.faces(), corner_of = corner_of_vertex.data()](u64 f) {
    auto corner = static_cast<u32>(faces.start(f));
    u32 root = no_index;
    for (const u32 vertex : faces[f]) {
      atomic_store(corner_of[vertex], corner++);
      if (root == no_index) {
        root = sets.find(vertex);
      } else if (atomic_load(sets.parents[vertex]) != root) {
        sets.join(vertex, root);
      }
    }
  });
  const auto is_used = [&](u64 vertex) { return corner_of_vertex[vertex] != no_index; };
  first_vertices = parallel_select(parents.size(), [&](u32 v) { return parents[v] == v && is_used(v); });
  for (u32 part = 0; part < first_vertices.size(); ++part) part_of_vertex[first_vertices[part]] = part;
  parallel_for(parents.size(), [&](u64 vertex) {
    const u32 first = sets.find(static_cast<u32>(vertex));
    if (first != vertex) part_of_vertex[vertex] = part_of_vertex[first];
  });
}

std::vector<AlignedBox> Components::boxes(const Positions& positions) const {
  using Run = std::pair<u32, AlignedBox>;
  const auto add_vertex = [&](u64 vertex, std::vector<Run>& runs) {
    if (corner_of_vertex[vertex] == no_index || !is_finite(positions[vertex])) return;
    if (runs.empty() || runs.back().first != part_of_vertex[vertex])
      runs.emplace_back(part_of_vertex[vertex], AlignedBox());
    runs.back().second.add(positions[vertex]);
  };
  std::vector<AlignedBox> boxes(first_vertices.size());
  for (const auto& [part, box] : collect_blocks<Run>(corner_of_vertex.size(), add_vertex)) boxes[part].add(box);
  return boxes;
}

std::vector<double> Components::areas(const FaceView& faces, const Positions& positions) const {
  using Run = std::pair<u32, double>;
  const auto add_face = [&](u64 face, std::vector<Run>& runs) {
    if (faces[face].empty()) return;
    const u32 part = part_of_vertex[faces[face][0]];
    if (runs.empty() || runs.back().first != part) runs.emplace_back(part, 0);
    const double area = length(face_normal(positions, faces[face])) / 2;
    if (is_finite(area)) runs.back().second += area;
  };
  std::vector<double> areas(first_vertices.size(), 0);
  for (const auto& [part, area] : collect_blocks<Run>(faces.size(), add_face, faces_in_a_sum)) areas[part] += area;
  return areas;
}

}  // namespace meshweld
