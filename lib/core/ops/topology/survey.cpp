// Most meshes are oriented manifolds that face outward. Two quick tests prove that, and spare them the search for fans
// and shells.
#include "ops/topology/survey.hpp"

#include <algorithm>

#include "ops/topology/chains.hpp"
#include "ops/topology/facing.hpp"
#include "ops/topology/fans.hpp"
#include "ops/topology/volume.hpp"

namespace meshweld {
namespace {

struct EdgeCounts {
  u64 paired_halves = 0;
  u64 flipped_halves = 0;
  u64 open = 0;
  u64 crowded = 0;

  [[nodiscard]] Topology with(const Components& parts) const {
    return {.edges = paired_halves / 2 + open + crowded,
            .open_edges = open,
            .non_manifold_edges = crowded,
            .parts = parts.first_vertices.size()};
  }
};

EdgeCounts count_edges(const Adjacency& adjacency) {
  const auto count_block = [&](u64 begin, u64 end) {
    EdgeCounts counts;
    for (auto half = static_cast<u32>(begin); half < end; ++half) {
      if (adjacency.is_paired(half)) {
        ++counts.paired_halves;
        counts.flipped_halves += adjacency.is_flipped(half) ? 1 : 0;
      } else if (adjacency.is_open(half)) {
        ++counts.open;
      } else if (adjacency.stands_for_edge(half)) {
        ++counts.crowded;
      }
    }
    return counts;
  };
  EdgeCounts total;
  for (const EdgeCounts& counts : map_blocks(adjacency.size(), count_block)) {
    total.paired_halves += counts.paired_halves;
    total.flipped_halves += counts.flipped_halves;
    total.open += counts.open;
    total.crowded += counts.crowded;
  }
  return total;
}

/// The corners of the fan that holds one, where each edge is open or has two faces that are wound alike.
u32 size_of_fan(const Adjacency& adjacency, u32 corner) {
  u32 size = 1;
  for (u32 leaving = corner; !adjacency.is_open(leaving); ++size) {
    leaving = adjacency.next(adjacency.radial(leaving));
    if (leaving == corner) return size;
  }
  for (u32 arriving = adjacency.previous(corner); !adjacency.is_open(arriving); ++size)
    arriving = adjacency.previous(adjacency.radial(arriving));
  return size;
}

/// It is one if a single fan at each vertex accounts for all corners.
bool is_oriented_manifold(const Adjacency& adjacency, const EdgeCounts& edges, const Components& parts) {
  if (edges.flipped_halves != 0 || edges.paired_halves + edges.open != adjacency.size()) return false;
  return adjacency.size() == parallel_sum(adjacency.vertex_count(), [&](u64 vertex) {
           const u32 corner = parts.corner_of_vertex[vertex];
           return corner == no_index ? 0 : size_of_fan(adjacency, corner);
         });
}

/// For an oriented manifold, whose parts are its shells.
bool closed_parts_face_outward(const Survey& survey, const Components& parts, const std::vector<double>& volumes) {
  std::vector<bool> is_open(parts.first_vertices.size(), false);
  for (const u32 edge : survey.open_edges) is_open[parts.part_of_vertex[survey.adjacency.from(edge)]] = true;
  for (std::size_t part = 0; part < volumes.size(); ++part) {
    if (!is_open[part] && !(is_finite(volumes[part]) && volumes[part] > 0)) return false;
  }
  return true;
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
  return count_edges(adjacency).with(Components(adjacency));
}

Survey::Survey(Adjacency all_faces, const View& all_positions)
    : positions(all_positions), adjacency(std::move(all_faces)) {
  find_defects();
}

Survey::Survey(const FaceView& all_faces, const View& all_positions)
    : soup(as_soup(all_faces, all_positions)),
      positions(soup ? soup->rest.positions.view() : all_positions),
      adjacency(soup ? soup->rest.faces.view() : all_faces, positions.count) {
  find_defects();
  if (!soup) return;
  topology.volume = Volumes(all_faces, all_positions, nullptr).total;
  topology.edges += soup->lone_corners;
  topology.open_edges += soup->lone_corners;
  topology.parts += soup->lone_faces;
  topology.holes += soup->lone_faces;
}

void Survey::find_defects() {
  const EdgeCounts edges = count_edges(adjacency);
  const Components parts(adjacency);
  if (edges.open != 0) open_edges = adjacency.open_edges();
  if (edges.crowded != 0) non_manifold_edges = adjacency.crowded_edges();
  if (edges.flipped_halves != 0)
    flipped_edges = adjacency.edges_where([&](u32 half) { return adjacency.is_flipped(half); });
  const bool is_manifold = is_oriented_manifold(adjacency, edges, parts);
  if (!is_manifold) non_manifold_vertices = vertices_with_several_fans(adjacency);
  const Volumes volumes(adjacency.faces(), positions, is_manifold ? &parts : nullptr);
  if (!is_manifold || !closed_parts_face_outward(*this, parts, volumes.sixfold_of_part)) judge_shells();

  static_cast<Topology&>(topology) = edges.with(parts);
  topology.non_manifold_vertices = non_manifold_vertices.size();
  topology.flipped_edges = flipped_edges.size();
  topology.holes = count_loops(adjacency, open_edges);
  topology.inverted_parts = inverted_parts.size();
  topology.volume = volumes.total;
}

void Survey::judge_shells() {
  const Shells shells(adjacency, plain_partners(adjacency), Positions(positions));
  const std::vector<bool> turns = shells_to_turn(shells, adjacency.faces(), Positions(positions));
  for (std::size_t shell = 0; shell < turns.size(); ++shell) {
    if (turns[shell] && shells.all[shell].is_wound_alike) inverted_parts.push_back(shells.all[shell].first_face);
  }
  for (const u32 edge : flipped_edges)
    unorientable_flips += shells.all[shells.shell_of_face[adjacency.face_of(edge)]].is_orientable ? 0 : 1;
}

}  // namespace meshweld
