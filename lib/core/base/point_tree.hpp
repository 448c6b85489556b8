// A k-d tree over points, with a box for each node, for searches of any shape.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "base/vec3.hpp"

namespace meshweld {

using Point3 = Vec3<double>;

inline double coordinate(const Point3& point, int axis) {
  if (axis == 0) return point.x;
  return axis == 1 ? point.y : point.z;
}

/// The axis along which a vector is longest.
inline int largest_axis(const Point3& vector) {
  const int axis = std::abs(vector.y) > std::abs(vector.x) ? 1 : 0;
  return std::abs(vector.z) > std::abs(coordinate(vector, axis)) ? 2 : axis;
}

/// An axis-aligned box that starts empty.
struct AlignedBox {
  static constexpr double far = std::numeric_limits<double>::infinity();
  Point3 low{far, far, far};
  Point3 high{-far, -far, -far};

  void add(const AlignedBox& box) {
    low = {std::min(low.x, box.low.x), std::min(low.y, box.low.y), std::min(low.z, box.low.z)};
    high = {std::max(high.x, box.high.x), std::max(high.y, box.high.y), std::max(high.z, box.high.z)};
  }
  void add(const Point3& point) { add(AlignedBox{point, point}); }
  [[nodiscard]] AlignedBox grown(double margin) const {
    return {low - Point3{margin, margin, margin}, high + Point3{margin, margin, margin}};
  }
  /// The part of it that another holds.
  [[nodiscard]] AlignedBox within(const AlignedBox& box) const {
    return {{std::max(low.x, box.low.x), std::max(low.y, box.low.y), std::max(low.z, box.low.z)},
            {std::min(high.x, box.high.x), std::min(high.y, box.high.y), std::min(high.z, box.high.z)}};
  }
  /// 0 if it is empty.
  [[nodiscard]] double diagonal() const { return low.x <= high.x ? length(high - low) : 0; }
  [[nodiscard]] bool holds(const AlignedBox& other) const {
    return low.x <= other.low.x && low.y <= other.low.y && low.z <= other.low.z && other.high.x <= high.x &&
           other.high.y <= high.y && other.high.z <= high.z;
  }
  [[nodiscard]] bool meets(const AlignedBox& other) const {
    return low.x <= other.high.x && low.y <= other.high.y && low.z <= other.high.z && other.low.x <= high.x &&
           other.low.y <= high.y && other.low.z <= high.z;
  }
  [[nodiscard]] double squared_distance_to(const Point3& p) const {
    const Point3 nearest{std::clamp(p.x, low.x, high.x), std::clamp(p.y, low.y, high.y),
                         std::clamp(p.z, low.z, high.z)};
    return dot(p - nearest, p - nearest);
  }
};

/// No two neighbouring floats in a box are further apart along an axis.
inline double float_step_in(const AlignedBox& box) {
  const auto largest_in = [](const Point3& corner) { return std::abs(coordinate(corner, largest_axis(corner))); };
  return std::numeric_limits<float>::epsilon() * std::max(largest_in(box.low), largest_in(box.high));
}

class PointTree {
 public:
  struct Item {
    Point3 point;
    u32 number;
  };

  /// Points that are not finite are left out.
  explicit PointTree(std::vector<Item> items) : items_(std::move(items)) {
    std::erase_if(items_, [](const Item& item) { return !is_finite(item.point); });
    if (!items_.empty()) build(root());
  }

  /// Calls `visit(item)` for the items of each leaf that `enters(box)` leads to. Nodes nearer to `near` come first, so
  /// a search for the nearest items can narrow as it goes.
  template <class Enters, class Visit>
  void search(const Point3& near, const Enters& enters, const Visit& visit) const {
    if (!items_.empty()) search(root(), near, enters, visit);
  }

 private:
  static constexpr std::size_t leaf_size = 8;

  /// Numbered as in a binary heap.
  struct Node {
    std::size_t number, begin, end;

    [[nodiscard]] bool is_leaf() const { return end - begin <= leaf_size; }
    [[nodiscard]] Node left() const { return {2 * number + 1, begin, (begin + end) / 2}; }
    [[nodiscard]] Node right() const { return {2 * number + 2, (begin + end) / 2, end}; }
  };

  [[nodiscard]] Node root() const { return {0, 0, items_.size()}; }

  void build(const Node& node) {
    AlignedBox box;
    for (std::size_t k = node.begin; k < node.end; ++k) box.add(items_[k].point);
    if (boxes_.size() <= node.number) boxes_.resize(node.number + 1);
    boxes_[node.number] = box;
    if (node.is_leaf()) return;

    const int axis = largest_axis(box.high - box.low);
    const auto is_before = [axis](const Item& a, const Item& b) {
      return coordinate(a.point, axis) < coordinate(b.point, axis);
    };
    Item* items = items_.data();
    std::nth_element(items + node.begin, items + node.left().end, items + node.end, is_before);
    build(node.left());
    build(node.right());
  }

  template <class Enters, class Visit>
  void search(const Node& node, const Point3& near, const Enters& enters, const Visit& visit) const {
    if (!enters(boxes_[node.number])) return;
    if (node.is_leaf()) {
      for (std::size_t k = node.begin; k < node.end; ++k) visit(items_[k]);
      return;
    }
    Node first = node.left();
    Node second = node.right();
    if (boxes_[second.number].squared_distance_to(near) < boxes_[first.number].squared_distance_to(near))
      std::swap(first, second);
    search(first, near, enters, visit);
    search(second, near, enters, visit);
  }

  std::vector<Item> items_;
  std::vector<AlignedBox> boxes_;
};

}  // namespace meshweld
