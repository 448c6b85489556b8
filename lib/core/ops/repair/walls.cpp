// The sides of faces that look at each other around an edge bound one *cell* of space. Of the cells around faces that
// hang together, the outside has the lowest volume. The faces between the outside and the other cells are a closed
// surface. So the remaining faces, the *walls*, account for all odd edges, and dropping or doubling them leaves none.
#include "ops/repair/walls.hpp"

#include <algorithm>

#include "base/union_find.hpp"
#include "mesh/face_geometry.hpp"
#include "ops/repair/orient.hpp"

namespace meshweld::repair {
namespace {

u32 side_of(u32 face, bool is_back) { return 2 * face + (is_back ? 1 : 0); }

/// A union-find forest over the sides.
Array<u32> find_cells(const Adjacency& adjacency, const Positions& positions) {
  Array<u32> parents = counting(2 * adjacency.faces().size());
  const UnionFind cells{parents.data()};
  const FaceSet no_turns(adjacency.faces().size(), false);
  parallel_for(adjacency.size(), [&](u64 corner) {
    const auto edge = static_cast<u32>(corner);
    if (!adjacency.stands_for_edge(edge)) return;
    if (adjacency.is_paired(edge)) {
      const u32 other = adjacency.face_of(adjacency.radial(edge));
      for (const bool is_back : {false, true})
        cells.join(side_of(adjacency.face_of(edge), is_back), side_of(other, is_back != adjacency.is_flipped(edge)));
      return;
    }
    std::vector<u32> halves;
    adjacency.for_each_on_edge(edge, [&](u32 half) { halves.push_back(half); });
    const std::vector<Wing> wings = wings_by_angle(adjacency, positions, halves, no_turns);
    for (std::size_t k = 0; k < wings.size(); ++k) {
      const Wing& next = wings[(k + 1) % wings.size()];
      cells.join(side_of(adjacency.face_of(wings[k].half), wings[k].opens),
                 side_of(adjacency.face_of(next.half), !next.opens));
    }
  });
  return parents;
}

/// For each side, whether it faces the outside.
std::vector<bool> find_outer_sides(const Adjacency& adjacency, const Positions& positions) {
  const FaceView& faces = adjacency.faces();
  Array<u32> cell_parents = find_cells(adjacency, positions);
  const UnionFind cells{cell_parents.data()};
  Array<u32> cluster_parents = cell_parents;
  const UnionFind clusters{cluster_parents.data()};
  std::vector<double> volumes(cell_parents.size(), 0);
  for (u32 face = 0; face < faces.size(); ++face) {
    clusters.join(side_of(face, false), side_of(face, true));
    const Point3 normal = face_normal(positions, faces[face]);
    for (const bool is_back : {false, true}) {
      const u32 cell = cells.find(side_of(face, is_back));
      volumes[cell] +=
          cone_volume(positions[faces[cell / 2][0]], positions[faces[face][0]], is_back ? normal : -normal);
    }
  }

  Array<u32> outside_of_cluster = counting(volumes.size());
  for (u32 cell = 0; cell < volumes.size(); ++cell) {
    u32& outside = outside_of_cluster[clusters.find(cell)];
    if (cells.find(cell) == cell && volumes[cell] < volumes[outside]) outside = cell;
  }
  std::vector<bool> is_outer(volumes.size());
  for (u32 side = 0; side < volumes.size(); ++side)
    is_outer[side] = cells.find(side) == outside_of_cluster[clusters.find(side)];
  return is_outer;
}

/// The walls that hang together with an odd edge, and with no open one.
FaceSet find_single_walls(const Adjacency& adjacency, const std::vector<bool>& is_outer,
                          const std::vector<u32>& odd_edges) {
  const u64 face_count = adjacency.faces().size();
  const auto is_wall = [&](u32 face) { return is_outer[side_of(face, false)] == is_outer[side_of(face, true)]; };
  Array<u32> parents = counting(face_count);
  const UnionFind groups{parents.data()};
  const auto join_walls_on = [&](u32 edge) {
    u32 wall = no_index;
    adjacency.for_each_on_edge(edge, [&](u32 half) {
      if (!is_wall(adjacency.face_of(half))) return;
      if (wall != no_index) groups.join(wall, adjacency.face_of(half));
      wall = adjacency.face_of(half);
    });
    return wall;
  };
  parallel_for(adjacency.size(), [&](u64 half) {
    if (adjacency.stands_for_edge(static_cast<u32>(half))) join_walls_on(static_cast<u32>(half));
  });

  FaceSet is_odd(face_count, false);
  FaceSet is_open(face_count, false);
  for (const u32 edge : odd_edges) {
    if (const u32 wall = join_walls_on(edge); wall != no_index)
      (adjacency.is_open(edge) ? is_open : is_odd)[groups.find(wall)] = true;
  }
  FaceSet is_single(face_count);
  for (u32 face = 0; face < face_count; ++face)
    is_single[face] = is_odd[groups.find(face)] && !is_open[groups.find(face)];
  return is_single;
}

}  // namespace

void settle_single_walls(Surface& surface) {
  const Adjacency& adjacency = surface.adjacency();
  const std::vector<u32> odd_edges = adjacency.odd_edges();
  if (std::ranges::all_of(odd_edges, [&](u32 edge) { return adjacency.is_open(edge); })) return;
  const std::vector<bool> is_outer = find_outer_sides(adjacency, surface.positions());
  const FaceSet is_single = find_single_walls(adjacency, is_outer, odd_edges);
  if (std::ranges::count(is_single, true) == 0) return;

  const FaceView faces = surface.view();
  FaceList list(surface);
  for (u32 face = 0; face < faces.size(); ++face) {
    if (!is_single[face]) continue;
    const u64 source = surface.faces.face_sources[face];
    if (!is_outer[side_of(face, false)]) {
      list.replace(face);
      surface.hidden.push_back(source);
      ++surface.report.hidden_faces;
      continue;
    }
    list.follow(face);
    for (u64 corner = faces.start(face + 1); corner-- != faces.start(face);)
      list.add_corner(faces.indices[corner], surface.faces.corner_sources[corner]);
    list.end_face(source | added_face);
    ++surface.report.added_faces;
  }
  surface.set_faces(list.take());
}

}  // namespace meshweld::repair
