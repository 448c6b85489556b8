#include "ops/repair/gaps.hpp"

#include "base/box_tree.hpp"
#include "base/union_find.hpp"
#include "mesh/face_geometry.hpp"

namespace meshweld::repair {
namespace {

/// Joins the parts of edges that lie near enough to each other to be two sides of a crack.
void join_across_cracks(const Adjacency& adjacency, const Positions& positions, const Components& parts,
                        std::vector<u32> edges, UnionFind groups) {
  constexpr int most_tries = 32;  // For each edge. One success anywhere along a crack is enough.
  const auto part_of = [&](u32 edge) { return parts.part_of_vertex[adjacency.from(edge)]; };
  const auto start_of = [&](u32 edge) { return positions[adjacency.from(edge)]; };
  const auto end_of = [&](u32 edge) { return positions[adjacency.to(edge)]; };
  const auto reach_of = [&](u32 edge) { return widest_share_of_edge * length(end_of(edge) - start_of(edge)); };

  std::erase_if(edges, [&](u32 edge) { return !is_finite(reach_of(edge)); });
  if (std::ranges::all_of(edges, [&](u32 edge) { return part_of(edge) == part_of(edges[0]); })) return;
  const BoxTree tree(edges.size(), [&](u32 k) {
    AlignedBox box{start_of(edges[k]), start_of(edges[k])};
    box.add(end_of(edges[k]));
    return box.grown(reach_of(edges[k]));
  });
  const auto join_at = [&](u64 k) {
    const Point3 middle = start_of(edges[k]) / 2 + end_of(edges[k]) / 2;
    int tries = 0;
    const auto try_to_join = [&](u32 other) {
      if (part_of(edges[other]) == part_of(edges[k])) return false;
      const double reach = std::min(reach_of(edges[k]), reach_of(edges[other]));
      if (distance_to_segment(middle, start_of(edges[other]), end_of(edges[other])) <= reach)
        groups.join(part_of(edges[k]), part_of(edges[other]));
      return ++tries == most_tries;
    };
    static_cast<void>(tree.any_in({middle, middle}, try_to_join));
  };
  parallel_blocks(
      edges.size(),
      [&](u64 begin, u64 end) {
        for (u64 k = begin; k < end; ++k) join_at(k);
      },
      searches_in_a_task);
}

/// Far from the origin, floats are coarser than a small part's share.
double noise_in(const AlignedBox& box, Scalar type) {
  constexpr double float_steps = 4;
  const double of_size = noise_share * box.diagonal();
  if (type != Scalar::float32 || of_size == 0) return of_size;
  return std::max(of_size, float_steps * float_step_in(box));
}

}  // namespace

CrackedParts::CrackedParts(const Adjacency& adjacency, Components pieces, const View& points,
                           std::vector<u32> open_edges) {
  const Positions positions(points);
  const std::vector<AlignedBox> boxes_of_pieces = pieces.boxes(positions);
  Array<u32> parents = counting(boxes_of_pieces.size());
  const UnionFind groups{parents.data()};
  if (parents.size() > 1) join_across_cracks(adjacency, positions, pieces, std::move(open_edges), groups);

  std::vector<u32> part_of_piece(parents.size());
  for (u32 piece = 0; piece < parents.size(); ++piece) {
    const bool is_first = groups.find(piece) == piece;
    part_of_piece[piece] = is_first ? static_cast<u32>(boxes.size()) : part_of_piece[groups.find(piece)];
    if (is_first) boxes.emplace_back();
    boxes[part_of_piece[piece]].add(boxes_of_pieces[piece]);
  }
  sizes.reserve(boxes.size());
  for (const AlignedBox& box : boxes)
    sizes.push_back(is_finite(box.diagonal()) ? PartSize{box.diagonal(), noise_in(box, points.type)} : PartSize{});
  part_of_place = std::move(pieces.part_of_vertex);
  parallel_for(part_of_place.size(), [&](u64 place) {
    part_of_place[place] = pieces.corner_of_vertex[place] == no_index ? no_index : part_of_piece[part_of_place[place]];
  });
  parallel_blocks(part_of_place.size(), [&](u64 begin, u64 end) {
    for (u64 first = begin, last = begin; first < end; first = last) {
      while (last < end && part_of_place[last] == part_of_place[first]) ++last;
      if (part_of_place[first] != no_index) atomic_add(sizes[part_of_place[first]].places, last - first);
    }
  });
}

}  // namespace meshweld::repair
