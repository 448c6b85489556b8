// An edge is *unbalanced* if more faces run along it one way than the other. Every odd edge is, and so is one whose two
// faces belong to different sheets, as where voxels touch. Once such edges are cut at each other's ends, those that
// overlap cancel out.
#include "ops/repair/junctions.hpp"

#include <algorithm>
#include <map>

#include "mesh/crossing.hpp"
#include "mesh/face_geometry.hpp"
#include "ops/repair/edge_ends.hpp"

namespace meshweld::repair {
namespace {

bool is_unbalanced(const Adjacency& adjacency, u32 edge) {
  if (adjacency.is_paired(edge)) return adjacency.is_flipped(edge);
  int balance = 0;
  adjacency.for_each_on_edge(edge, [&](u32 half) { balance += adjacency.from(half) == adjacency.from(edge) ? 1 : -1; });
  return balance != 0;
}

/// A place at which an edge is to be cut.
struct Junction {
  u32 edge;
  double share;
  u32 place;
  u32 corner;  ///< At that place, of a face across the edge.
  double gap;
};

class UnbalancedEdges {
 public:
  explicit UnbalancedEdges(Surface& surface)
      : adjacency_(surface.adjacency()),
        edges_(adjacency_.irregular_edges_where([&](u32 edge) { return is_unbalanced(adjacency_, edge); })),
        ends_(adjacency_, surface.positions(), edges_) {}

  [[nodiscard]] const std::vector<u32>& edges() const { return edges_; }

  /// Adds a junction for each place within `reach` of the inside of the k-th edge, if `accepts(junction, other_edge)`
  /// for an edge that ends there.
  template <class Accepts>
  void add_junctions(u64 k, double reach, const Accepts& accepts, std::vector<Junction>& found) const {
    const Point3 from = ends_.point(ends_.ends_of(k)[0]);
    const Point3 to = ends_.point(ends_.ends_of(k)[1]);
    const auto first = static_cast<std::ptrdiff_t>(found.size());
    ends_.for_each_near(k, reach, [&](u32 end) {
      const Projection beside(ends_.point(end), from, to);
      if (!beside.is_between() || beside.distance > reach || ends_.point(end) == to) return;
      Junction junction{edges_[k], beside.share, ends_.place(end), no_index, beside.distance};
      const auto is_witness = [&](u32 other, u32 /*far_end*/) {
        junction.corner = adjacency_.corner_at(other, junction.place);
        return accepts(junction, other);
      };
      if (ends_.any_edge_at(end, is_witness)) found.push_back(junction);
    });
    const auto comes_first = [](const Junction& a, const Junction& b) {
      return std::pair(a.share, a.place) < std::pair(b.share, b.place);
    };
    std::sort(found.begin() + first, found.end(), comes_first);
  }

 private:
  const Adjacency& adjacency_;
  std::vector<u32> edges_;
  EdgeEnds ends_;
};

bool cut_at(const std::vector<Junction>& junctions, Surface& surface) {
  if (junctions.empty()) return false;
  const Adjacency& adjacency = surface.adjacency();
  std::vector<Cut> cuts;
  for (const Junction& junction : junctions) {
    const u64 across = surface.faces.corner_sources[junction.corner];
    const u32 neighbour = across < surface.input_corners ? static_cast<u32>(across) : no_index;
    adjacency.for_each_on_edge(junction.edge, [&](u32 half) {
      const bool runs_alike = adjacency.from(half) == adjacency.from(junction.edge);
      cuts.push_back({half, runs_alike ? junction.share : 1 - junction.share, junction.place, neighbour});
    });
    surface.note_cut(junction.place, junction.gap);
  }
  std::stable_sort(cuts.begin(), cuts.end());
  cut_faces(surface, cuts);
  return true;
}

class JunctionFinder {
 public:
  JunctionFinder(Surface& surface, const Gaps& gaps)
      : surface_(surface),
        adjacency_(surface.adjacency()),
        positions_(surface.positions()),
        gaps_(gaps),
        loose_(surface) {
    constexpr std::size_t fewest_corners = 32;
    for (const u32 edge : loose_.edges()) {
      if (face_at(edge).size() >= fewest_corners && !long_normals_.contains(adjacency_.face_of(edge)))
        long_normals_.emplace(adjacency_.face_of(edge), face_normal(positions_, face_at(edge)));
    }
  }

  [[nodiscard]] std::vector<Junction> find() const {
    return collect_blocks<Junction>(
        loose_.edges().size(),
        [&](u64 k, std::vector<Junction>& found) {
          const u32 edge = loose_.edges()[k];
          const std::size_t first = found.size();
          const auto closes_overlap = [&](const Junction& junction, u32 other) {
            return surface_.may_join(junction.place, adjacency_.from(edge)) && overlap(edge, other) &&
                   !would_fold(edge, other);
          };
          loose_.add_junctions(k, noise_at(edge), closes_overlap, found);
          if (found.size() != first && !are_safe(std::span(found).subspan(first))) found.resize(first);
        },
        searches_in_a_task);
  }

 private:
  [[nodiscard]] double noise_at(u32 half) const { return gaps_.noise_at(adjacency_.from(half)); }
  [[nodiscard]] Point3 start_of(u32 half) const { return positions_[adjacency_.from(half)]; }
  [[nodiscard]] Point3 end_of(u32 half) const { return positions_[adjacency_.to(half)]; }
  [[nodiscard]] std::span<const u32> face_at(u32 half) const { return adjacency_.faces()[adjacency_.face_of(half)]; }

  [[nodiscard]] Point3 normal_of(u32 half) const {
    const auto known = long_normals_.find(adjacency_.face_of(half));
    return known != long_normals_.end() ? known->second : face_normal(positions_, face_at(half));
  }

  /// Given that one end of the other lies inside the edge.
  [[nodiscard]] bool overlap(u32 edge, u32 other) const {
    const auto lies_on = [&](u32 half, const Point3& point) {
      return distance_to_segment(point, start_of(half), end_of(half)) <= noise_at(edge);
    };
    return (lies_on(edge, start_of(other)) && lies_on(edge, end_of(other))) || lies_on(other, start_of(edge)) ||
           lies_on(other, end_of(edge));
  }

  /// Two open sheets that lie on each other are no crack.
  [[nodiscard]] bool would_fold(u32 edge, u32 other) const {
    const auto normal_at = [&](u32 half) { return unit_or_zero(normal_of(half)); };
    const bool run_alike = dot(end_of(edge) - start_of(edge), end_of(other) - start_of(other)) > 0;
    return adjacency_.is_open(edge) && adjacency_.is_open(other) &&
           is_fold(normal_at(edge), normal_at(other), run_alike);
  }

  /// Not if a face is thin, or a piece of the edge is short enough to be merged away.
  [[nodiscard]] bool are_safe(std::span<const Junction> junctions) const {
    constexpr double widest_gap_in_heights = 0.1;
    const u32 edge = junctions.front().edge;
    const double edge_length = length(end_of(edge) - start_of(edge));
    double widest_gap = 0;
    double shortest_share = 1 - junctions.back().share;
    double last_share = 0;
    for (const Junction& junction : junctions) {
      widest_gap = std::max(widest_gap, junction.gap);
      shortest_share = std::min(shortest_share, junction.share - std::exchange(last_share, junction.share));
    }
    const double least_height = widest_gap / widest_gap_in_heights;
    bool are_safe = shortest_share * edge_length > std::max(least_height, gaps_.widest_at(adjacency_.from(edge)));
    adjacency_.for_each_on_edge(edge, [&](u32 half) {
      const std::span<const u32> face = face_at(half);
      const auto is_own_corner = [&](const Junction& junction) {
        return std::ranges::count(face, junction.place) != 0;
      };
      are_safe = are_safe && length(normal_of(half)) > least_height * edge_length &&
                 std::ranges::none_of(junctions, is_own_corner);
    });
    return are_safe;
  }

  const Surface& surface_;
  const Adjacency& adjacency_;
  Positions positions_;
  Gaps gaps_;
  UnbalancedEdges loose_;
  std::map<u32, Point3> long_normals_;  ///< Of the long polygons at those edges.
};

bool lies_on_a_line(const Positions& positions, std::span<const u32> face) {
  const Point3 first = positions[face[0]];
  Point3 second = first;
  for (const u32 vertex : face) {
    const Point3 corner = positions[vertex];
    if (!is_finite(corner) || (second != first && corner != second && has_area({first, second, corner}))) return false;
    if (second == first) second = corner;
  }
  return true;
}

bool has_distinct_positions(const Positions& positions, std::span<const u32> face) {
  bool are_distinct = true;
  for_each_side(face, [&](u32 a, u32 b) { are_distinct = are_distinct && positions[a] != positions[b]; });
  return are_distinct;
}

}  // namespace

bool cut_straight_junctions(Surface& surface, const Gaps& gaps) {
  return cut_at(JunctionFinder(surface, gaps).find(), surface);
}

std::vector<u32> faces_without_area(const FaceView& faces, const Positions& positions) {
  return parallel_select(faces.size(), [=](u32 number) {
    const std::span<const u32> face = faces[number];
    if (has_area({positions[face[0]], positions[face[1]], positions[face[2]]})) return false;
    return lies_on_a_line(positions, face) && has_distinct_positions(positions, face);
  });
}

bool drop_faces_without_area(Surface& surface) {
  const Positions positions = surface.positions();
  const std::vector<u32> flat_faces = faces_without_area(surface.view(), positions);
  if (flat_faces.empty()) return false;
  FaceSet is_flat(surface.view().size(), false);
  std::vector<bool> is_left_behind(surface.place_count(), false);
  for (const u32 face : flat_faces) {
    is_flat[face] = true;
    for (const u32 place : surface.view()[face]) is_left_behind[place] = true;
  }
  surface.drop_faces(is_flat);

  const UnbalancedEdges loose(surface);
  const Adjacency& adjacency = surface.adjacency();
  const auto add_junctions = [&](u64 k, std::vector<Junction>& found) {
    constexpr double rounding_of_a_distance = 1e-12;
    const u32 edge = loose.edges()[k];
    const u32 from = adjacency.from(edge);
    const u32 to = adjacency.to(edge);
    if (!is_left_behind[from] || !is_left_behind[to]) return;
    const auto is_on_line = [&](u32 place) { return !has_area({positions[from], positions[to], positions[place]}); };
    const auto lies_along = [&](const Junction& junction, u32 other) {
      return surface.may_join(junction.place, from) && is_on_line(adjacency.from(other)) &&
             is_on_line(adjacency.to(other));
    };
    loose.add_junctions(k, rounding_of_a_distance * length(positions[to] - positions[from]), lies_along, found);
  };
  cut_at(collect_blocks<Junction>(loose.edges().size(), add_junctions), surface);
  return true;
}

}  // namespace meshweld::repair
