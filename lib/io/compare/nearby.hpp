#pragma once

#include <nanoflann.hpp>

#include "compare/shapes.hpp"

namespace meshweld::comparing {

/// Some elements of one mesh, found by their centres. Two centres are never further apart than the corners are.
class Nearby {
 public:
  Nearby(const Shapes& shapes, int side, const Array<u32>& elements)
      : cloud_(shapes, side, elements), tree_(3, cloud_) {}

  /// Calls `visit(k)`, for `elements[k]`, on those nearer than the root of `reach`, which it may lower. It visits
  /// `most` at most. With some `slack` it passes over those that are only a little nearer, which bounds a search from
  /// afar.
  template <class Visit>
  void search(const Vec3<double>& from, const double& reach, u64 most, float slack, const Visit& visit) const {
    if (cloud_.centres.empty()) return;
    const auto report = [&](u32 found) {
      visit(found);
      --most;
      return most != 0;
    };
    Results<decltype(report)> results{reach, report};
    const std::array<double, 3> point{from.x, from.y, from.z};
#if NANOFLANN_VERSION < 0x150
    tree_.findNeighbors(results, point.data(), nanoflann::SearchParams(0, slack));
#else
    tree_.findNeighbors(results, point.data(), nanoflann::SearchParameters(slack, false));
#endif
  }

 private:
  // These two have the names that nanoflann calls.
  struct Cloud {
    Array<std::array<double, 3>> centres;

    Cloud(const Shapes& shapes, int side, const Array<u32>& elements) {
      for (const u32 element : elements) {
        const Vec3<double> centre = shapes.centre(side, element);
        centres.push_back({centre.x, centre.y, centre.z});
      }
    }
    [[nodiscard]] std::size_t kdtree_get_point_count() const { return centres.size(); }
    [[nodiscard]] double kdtree_get_pt(std::size_t point, std::size_t axis) const { return centres[point][axis]; }
    template <class Box>
    bool kdtree_get_bbox(Box& /*box*/) const {
      return false;
    }
  };

  template <class Report>
  struct Results {
    using DistanceType = double;
    const double& reach;
    const Report& report;
    [[nodiscard]] double worstDist() const { return reach; }
    [[nodiscard]] bool full() const { return true; }
    void sort() {}
    bool addPoint(double squared, u32 point) { return squared >= reach || report(point); }
  };

  Cloud cloud_;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud, 3> tree_;
};

}  // namespace meshweld::comparing
