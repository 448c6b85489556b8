#include "ops/repair/gaps.hpp"

#include <numbers>

#include "base/box_tree.hpp"
#include "base/union_find.hpp"
#include "mesh/bulk.hpp"
#include "mesh/face_geometry.hpp"

namespace meshweld::repair {
namespace {

struct OpenEdge {
  Point3 from;
  Point3 to;
  double reach;  ///< The widest gap at it that can be a crack.
  u32 face;
  u32 piece;

  [[nodiscard]] Point3 middle() const { return from / 2 + to / 2; }
  [[nodiscard]] Point3 run() const { return to - from; }
  /// The furthest that it strays from the line of another.
  [[nodiscard]] double widest_gap_to(const OpenEdge& other) const {
    return std::max(Projection(from, other.from, other.to).distance, Projection(to, other.from, other.to).distance);
  }
};

/// Those that have a finite length.
std::vector<OpenEdge> describe_edges(const Adjacency& adjacency, const Positions& positions, const Components& pieces,
                                     const std::vector<u32>& halves) {
  return collect_blocks<OpenEdge>(halves.size(), [&](u64 k, std::vector<OpenEdge>& edges) {
    const Point3 from = positions[adjacency.from(halves[k])];
    const Point3 to = positions[adjacency.to(halves[k])];
    const double reach = widest_share_of_edge * length(to - from);
    if (is_finite(reach) && reach != 0)
      edges.push_back(
          {from, to, reach, adjacency.face_of(halves[k]), pieces.part_of_vertex[adjacency.from(halves[k])]});
  });
}

/// For each piece, a gap that is far narrower than a strip of its area and outline, or else the least that is given.
std::vector<double> narrow_gaps(std::span<const OpenEdge> edges, const std::vector<double>& areas,
                                std::vector<double> least) {
  constexpr double share_of_width = 0.02;
  std::vector<double> outlines(areas.size(), 0);
  for (const OpenEdge& edge : edges) outlines[edge.piece] += length(edge.run());
  for (std::size_t piece = 0; piece < areas.size(); ++piece) {
    if (outlines[piece] != 0)
      least[piece] = std::max(least[piece], share_of_width * 2 * areas[piece] / outlines[piece]);
  }
  return least;
}

/// Finds the pieces that only cracks divide. One with neighbours all round is a patch of a cracked surface. Any other
/// may be a loose sheet that passes others by chance, such as a strand of hair, and only a narrow gap ties it to them.
class PieceSearch {
 public:
  PieceSearch(const FaceView& faces, const Positions& positions, std::span<const OpenEdge> edges,
              std::vector<double> narrow_gaps)
      : faces_(faces),
        positions_(positions),
        edges_(edges),
        narrow_gaps_(std::move(narrow_gaps)),
        tree_(edges.size(), [&](u32 k) {
          AlignedBox box{edges[k].from, edges[k].from};
          box.add(edges[k].to);
          return box.grown(narrow_reach(edges[k]));
        }) {}

  void join(UnionFind groups) const {
    Array<u8> is_loose = filled<u8>(narrow_gaps_.size(), 0);
    for_each_edge([&](const OpenEdge& edge) {
      const auto is_neighbour = [&](const OpenEdge& other) {
        return run_along(edge, other) && !are_sharp(edge, other);
      };
      if (!is_raised(is_loose[edge.piece]) && !any_beside(edge, edge.reach, is_neighbour))
        raise_flag(is_loose[edge.piece]);
    });
    for_each_edge([&](const OpenEdge& edge) {
      const bool is_patch = is_loose[edge.piece] == 0;
      static_cast<void>(any_beside(edge, is_patch ? edge.reach : narrow_reach(edge), [&](const OpenEdge& other) {
        if (is_patch || form_narrow_crack(edge, other)) groups.join(edge.piece, other.piece);
        return false;
      }));
    });
  }

 private:
  /// A gap is also narrow if the edge is hundreds of times as long, as that of a sliver is.
  [[nodiscard]] double narrow_reach(const OpenEdge& edge) const {
    constexpr double share_of_length = 0.004;
    return std::min(edge.reach, std::max(narrow_gaps_[edge.piece], share_of_length * length(edge.run())));
  }

  template <class Search>
  void for_each_edge(const Search& search_at) const {
    const auto search_block = [&](u64 begin, u64 end) {
      std::ranges::for_each(edges_.subspan(begin, end - begin), search_at);
    };
    parallel_blocks(edges_.size(), search_block, searches_in_a_task);
  }

  /// Whether a test holds for an edge of another piece that passes near the middle of this one.
  template <class Test>
  [[nodiscard]] bool any_beside(const OpenEdge& edge, double radius, const Test& test) const {
    constexpr int most_tries = 32;  // One success anywhere along a crack is enough.
    const Point3 middle = edge.middle();
    int tries = 0;
    bool is_found = false;
    static_cast<void>(tree_.any_in(AlignedBox{middle, middle}.grown(radius), [&](u32 k) {
      const OpenEdge& other = edges_[k];
      if (other.piece == edge.piece) return false;
      is_found = distance_to_segment(middle, other.from, other.to) <= std::min(edge.reach, other.reach) && test(other);
      return is_found || ++tries == most_tries;
    }));
    return is_found;
  }

  /// More than across.
  static bool run_along(const OpenEdge& edge, const OpenEdge& other) {
    return std::abs(dot(edge.run(), other.run())) > length(cross(edge.run(), other.run()));
  }

  /// Whether their faces would meet at under 45 degrees.
  [[nodiscard]] bool are_sharp(const OpenEdge& edge, const OpenEdge& other) const {
    return dihedral_cosine(normal_at(edge), normal_at(other), run_alike(edge, other)) > std::numbers::sqrt2 / 2;
  }

  static bool run_alike(const OpenEdge& edge, const OpenEdge& other) { return dot(edge.run(), other.run()) > 0; }

  /// Not if they lie over each other and face the same way, as shingles do.
  [[nodiscard]] bool form_narrow_crack(const OpenEdge& edge, const OpenEdge& other) const {
    return edge.widest_gap_to(other) <= std::max(narrow_reach(edge), narrow_gaps_[other.piece]) &&
           run_along(edge, other) && !(run_alike(edge, other) && are_sharp(edge, other));
  }

  /// Zero for a long polygon, which would cost too much at each of its edges.
  [[nodiscard]] Point3 normal_at(const OpenEdge& edge) const {
    constexpr std::size_t most_corners = 32;
    const std::span<const u32> face = faces_[edge.face];
    return face.size() > most_corners ? Point3{} : unit_or_zero(face_normal(positions_, face));
  }

  FaceView faces_;
  Positions positions_;
  std::span<const OpenEdge> edges_;
  std::vector<double> narrow_gaps_;
  BoxTree tree_;
};

/// `sure_gaps` has for each piece a gap that is a crack whatever its shape.
void join_across_cracks(const Adjacency& adjacency, const Positions& positions, const Components& pieces,
                        const std::vector<u32>& open_edges, std::vector<double> sure_gaps, UnionFind groups) {
  const auto piece_at = [&](u32 edge) { return pieces.part_of_vertex[adjacency.from(edge)]; };
  if (std::ranges::all_of(open_edges, [&](u32 edge) { return piece_at(edge) == piece_at(open_edges[0]); })) return;
  const std::vector<OpenEdge> edges = describe_edges(adjacency, positions, pieces, open_edges);
  const std::vector<double> areas = pieces.areas(adjacency.faces(), positions);
  PieceSearch(adjacency.faces(), positions, edges, narrow_gaps(edges, areas, std::move(sure_gaps))).join(groups);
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
                           const std::vector<u32>& open_edges, double widest_gap) {
  const Positions positions(points);
  const std::vector<AlignedBox> boxes_of_pieces = pieces.boxes(positions);
  Array<u32> parents = counting(boxes_of_pieces.size());
  const UnionFind groups{parents.data()};
  const double given_gap = is_finite(widest_gap) ? widest_gap : 0;
  std::vector<double> sure_gaps(parents.size());
  for (u32 piece = 0; piece < parents.size(); ++piece)
    sure_gaps[piece] = std::max(given_gap, noise_in(boxes_of_pieces[piece], points.type));
  join_across_cracks(adjacency, positions, pieces, open_edges, std::move(sure_gaps), groups);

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
