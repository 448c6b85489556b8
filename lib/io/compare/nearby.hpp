#pragma once

#include "base/point_tree.hpp"
#include "compare/shapes.hpp"

namespace meshweld::comparing {

/// Some elements of one mesh, found by their centres. Two centres are never further apart than the corners are.
class Nearby {
 public:
  Nearby(const Shapes& shapes, int side, const Array<u32>& elements) : tree_(centres_of(shapes, side, elements)) {}

  /// Calls `visit(k)`, for `elements[k]`, on those nearer than the root of `reach`, which it may lower. It visits
  /// `most` at most. With some `slack` it passes over those that are only a little nearer, which bounds a search from
  /// afar.
  template <class Visit>
  void search(const Point3& from, const double& reach, u64 most, double slack, const Visit& visit) const {
    const auto enters = [&](const AlignedBox& box) {
      return most != 0 && box.squared_distance_to(from) * (1 + slack) <= reach;
    };
    tree_.search(from, enters, [&](const PointTree::Item& item) {
      if (most == 0 || dot(item.point - from, item.point - from) >= reach) return;
      visit(item.number);
      --most;
    });
  }

 private:
  static std::vector<PointTree::Item> centres_of(const Shapes& shapes, int side, const Array<u32>& elements) {
    std::vector<PointTree::Item> centres(elements.size());
    parallel_for(centres.size(), [&](u64 k) { centres[k] = {shapes.centre(side, elements[k]), static_cast<u32>(k)}; });
    return centres;
  }

  PointTree tree_;
};

}  // namespace meshweld::comparing
