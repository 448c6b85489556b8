#include "ops/repair/straight_junctions.hpp"

#include <algorithm>

#include "mesh/face_geometry.hpp"
#include "ops/repair/cuts.hpp"

namespace meshweld::repair {
namespace {

/// One edge of the path that runs back along a long edge.
struct Step {
  u32 long_edge;
  u32 half;
  double share;  ///< Of the long edge, at the step's end. It is 0 for the last.
  double gap;
};

class PathFinder {
 public:
  PathFinder(const Surface& surface, const Adjacency& adjacency, std::span<const u32> odd_edges, double noise)
      : surface_(surface),
        adjacency_(adjacency),
        positions_(surface.positions()),
        edges_(odd_edges),
        noise_(noise),
        first_from_place_(surface.place_count(), no_index),
        next_from_place_(odd_edges.size()) {
    for (u32 k = 0; k < edges_.size(); ++k) {
      if (adjacency.is_open(edges_[k]))
        next_from_place_[k] = std::exchange(first_from_place_[adjacency.from(edges_[k])], k);
    }
  }

  /// Adds the whole path, or nothing.
  void add_path_along(u32 edge, std::vector<Step>& steps) const {
    if (!adjacency_.is_open(edge)) return;
    const std::size_t first = steps.size();
    u32 place = adjacency_.to(edge);
    for (double share = 1; share != 0;) {
      const std::optional<Step> step = step_from(place, share, edge);
      if (!step) return steps.resize(first);
      steps.push_back(*step);
      share = step->share;
      place = adjacency_.to(step->half);
    }
    if (!is_safe(std::span(steps).subspan(first))) steps.resize(first);
  }

 private:
  [[nodiscard]] std::optional<Step> step_from(u32 place, double share, u32 edge) const {
    constexpr int most_choices = 8;  // A busier vertex is left to the zipper.
    const u32 start = adjacency_.from(edge);
    u32 k = first_from_place_[place];
    for (int choice = 0; choice < most_choices && k != no_index; ++choice, k = next_from_place_[k]) {
      const u32 end = adjacency_.to(edges_[k]);
      if (end == start) return Step{edge, edges_[k], 0, 0};
      const Projection beside(positions_[end], positions_[start], positions_[adjacency_.to(edge)]);
      if (beside.share > 0 && beside.share < share && beside.distance <= noise_ && surface_.may_join(start, end))
        return Step{edge, edges_[k], beside.share, beside.distance};
    }
    return std::nullopt;
  }

  /// Anything doubtful is left to the zipper: a thin face, a step short enough to be merged, or sheets on each other.
  [[nodiscard]] bool is_safe(std::span<const Step> path) const {
    constexpr double widest_gap_in_heights = 0.1;
    const u32 edge = path.front().long_edge;
    const Point3 normal = face_normal(positions_, face_at(edge));
    const double height = length(normal) / length_of(edge);
    const u32 apex = adjacency_.to(adjacency_.next(edge));
    return std::ranges::all_of(path, [&](const Step& step) {
      const std::span<const u32> face = face_at(step.half);
      const bool is_distinct = length_of(step.half) > noise_ && step.gap < widest_gap_in_heights * length_of(step.half);
      return is_distinct && step.gap < widest_gap_in_heights * height && std::ranges::count(face, apex) == 0 &&
             !is_fold(unit_or_zero(normal), unit_or_zero(face_normal(positions_, face)), false);
    });
  }

  [[nodiscard]] std::span<const u32> face_at(u32 half) const { return adjacency_.faces()[adjacency_.face_of(half)]; }
  [[nodiscard]] double length_of(u32 half) const {
    return length(positions_[adjacency_.to(half)] - positions_[adjacency_.from(half)]);
  }

  const Surface& surface_;
  const Adjacency& adjacency_;
  Positions positions_;
  std::span<const u32> edges_;
  double noise_;
  Array<u32> first_from_place_;  ///< Linked lists of the open edges that start at each place.
  Array<u32> next_from_place_;
};

}  // namespace

bool cut_straight_junctions(Surface& surface, const Adjacency& adjacency, std::span<const u32> odd_edges,
                            double noise) {
  const PathFinder finder(surface, adjacency, odd_edges, noise);
  const std::vector<Step> steps = collect_blocks<Step>(
      odd_edges.size(), [&](u64 k, std::vector<Step>& found) { finder.add_path_along(odd_edges[k], found); });

  std::vector<Cut> cuts;
  std::vector<bool> is_taken(adjacency.size(), false);
  for (auto first = steps.begin(); first != steps.end();) {
    const auto last = std::find_if(first, steps.end(), [](const Step& step) { return step.share == 0; });
    const std::span<const Step> path(std::exchange(first, last + 1), last + 1);
    const auto is_free = [&](const Step& step) { return !is_taken[step.half] && !is_taken[step.long_edge]; };
    if (!std::ranges::all_of(path, is_free)) continue;
    for (auto step = path.rbegin(); step != path.rend(); ++step) {
      is_taken[step->half] = true;
      is_taken[step->long_edge] = true;
      if (step->share == 0) continue;
      const u32 place = adjacency.to(step->half);
      const u64 across = surface.faces.corner_sources[adjacency.next(step->half)];
      cuts.push_back(
          {step->long_edge, step->share, place, across < surface.input_corners ? static_cast<u32>(across) : no_index});
      surface.note_cut(place, step->gap);
    }
  }
  if (!cuts.empty()) cut_faces(surface, adjacency, cuts);
  return !cuts.empty();
}

}  // namespace meshweld::repair
