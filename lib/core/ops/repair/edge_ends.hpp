// The ends of some edges, in a tree.
#pragma once

#include <span>
#include <vector>

#include "base/box_tree.hpp"
#include "mesh/adjacency.hpp"
#include "mesh/bulk.hpp"
#include "mesh/columns.hpp"

namespace meshweld::repair {

/// It numbers their places from 0, and points at the edges.
class EdgeEnds {
 public:
  EdgeEnds(const Adjacency& adjacency, const Positions& positions, std::span<const u32> edges)
      : edges_(edges),
        number_at_end_(2 * edges.size()),
        next_end_(2 * edges.size()),
        finite_(link_ends(adjacency, positions)),
        tree_(finite_.size(), [&](u32 k) {
          return AlignedBox{point(finite_[k]), point(finite_[k])};
        }) {}

  [[nodiscard]] std::size_t size() const { return places_.size(); }
  [[nodiscard]] u32 place(u32 number) const { return places_[number]; }
  [[nodiscard]] const Point3& point(u32 number) const { return points_[number]; }
  /// The numbers of the start and the end of the k-th edge.
  [[nodiscard]] std::array<u32, 2> ends_of(u64 k) const { return {number_at_end_[2 * k], number_at_end_[2 * k + 1]}; }
  /// Whether the k-th edge is the first that `any_edge_at` tries at one of its ends.
  [[nodiscard]] bool leads_at(u64 k, u32 number) const { return first_end_[number] / 2 == k; }

  /// Whether `test(half, far_end)` holds for one of the edges at a place. Of a busy one it tries only some.
  template <class Test>
  [[nodiscard]] bool any_edge_at(u32 number, const Test& test) const {
    constexpr int most_edges = 16;
    u32 end = first_end_[number];
    for (int tries = 0; tries < most_edges && end != no_index; ++tries, end = next_end_[end]) {
      if (test(edges_[end / 2], number_at_end_[end ^ 1U])) return true;
    }
    return false;
  }

  /// Calls `use(number)` for the other places within `reach` of the k-th edge, and for a few more.
  template <class Use>
  void for_each_near(u64 k, double reach, const Use& use) const {
    const std::array<u32, 2> ends = ends_of(k);
    if (!is_finite(point(ends[0])) || !is_finite(point(ends[1]))) return;
    tree_.for_each_along(point(ends[0]), point(ends[1]), reach, [&](u32 item) {
      if (finite_[item] != ends[0] && finite_[item] != ends[1]) use(finite_[item]);
    });
  }

  [[nodiscard]] bool has_more_within(u32 number, double radius, std::size_t limit) const {
    std::size_t count = 0;
    const Point3 centre = point(number);
    return tree_.any_in(AlignedBox{centre, centre}.grown(radius), [&](u32 item) {
      const Point3 offset = point(finite_[item]) - centre;
      count += dot(offset, offset) <= radius * radius ? 1 : 0;
      return count > limit;
    });
  }

 private:
  /// Edge k has the ends 2k and 2k + 1. Returns the numbers of the finite places.
  std::vector<u32> link_ends(const Adjacency& adjacency, const Positions& positions) {
    Array<u32> number_of_place = filled(edges_.empty() ? 0 : adjacency.vertex_count(), no_index);
    for (u32 end = 0; end < next_end_.size(); ++end) {
      const u32 place = end % 2 == 0 ? adjacency.from(edges_[end / 2]) : adjacency.to(edges_[end / 2]);
      u32& number = number_of_place[place];
      if (number == no_index) {
        number = static_cast<u32>(places_.size());
        places_.push_back(place);
        points_.push_back(positions[place]);
        first_end_.push_back(no_index);
      }
      number_at_end_[end] = number;
      next_end_[end] = std::exchange(first_end_[number], end);
    }
    return parallel_select(points_.size(), [&](u32 number) { return is_finite(points_[number]); });
  }

  std::span<const u32> edges_;
  std::vector<u32> places_;
  std::vector<Point3> points_;
  std::vector<u32> first_end_;  ///< Linked lists of the ends at each place.
  Array<u32> number_at_end_;
  Array<u32> next_end_;
  std::vector<u32> finite_;
  BoxTree tree_;  ///< Of those.
};

}  // namespace meshweld::repair
