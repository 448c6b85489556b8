// Seeded faces, and their normals by the plain rule. It shares no code with the library but `Vec3`.
#pragma once

#include <map>
#include <numbers>
#include <numeric>
#include <random>

#include "meshweld/normals.hpp"
#include "support/solids.hpp"

namespace meshweld::test {

/// A bumpy sheet with seams, a fan of many faces, and stray polygons that make edges non-manifold or have no area.
struct RandomSurface {
  std::vector<Point3> points;
  std::vector<u32> clusters;
  std::vector<u32> indices;
  std::vector<u64> offsets{0};
  std::vector<u32> groups;
  double angle;

  explicit RandomSurface(unsigned seed) {
    std::mt19937 random(seed);
    const auto pick = [&](std::size_t choices) { return static_cast<u32>(random() % choices); };
    angle = std::array{0.0, 20.0, 45.0, 100.0, 180.0}[pick(5)];
    const u32 side = 2 + pick(7);
    const bool has_seams = pick(2) == 0;
    const bool has_polygons = pick(2) == 0;
    const auto add_face = [&](const std::vector<u32>& face) {
      for (const u32 cluster : face) indices.push_back(2 * cluster + (has_seams ? pick(2) : 0));
      offsets.push_back(indices.size());
    };
    const auto add_point = [&](const Point3& point) { points.insert(points.end(), 2, point); };

    for (u32 k = 0; k < side * side; ++k) add_point({k % side + 0.0, std::floor(1.0 * k / side), pick(1000) * 0.0007});
    for (u32 k = 0; k + side < side * side; ++k) {
      if (k % side + 1 == side) continue;
      if (has_polygons && pick(2) == 0) {
        add_face({k, k + 1, k + side + 1, k + side});
      } else {
        add_face({k, k + 1, k + side + 1});
        add_face({k, k + side + 1, k + side});
      }
    }
    const u32 spokes = pick(40);
    for (u32 k = 0; k < spokes; ++k) {
      add_point({std::cos(k * 0.15), std::sin(k * 0.15), -1 - pick(1000) * 0.0002});
      if (k != 0) add_face({0, side * side + k - 1, side * side + k});
    }
    for (u32 stray = pick(6); stray != 0; --stray) add_face({pick(4), pick(side * side), pick(side * side)});

    for (u32 vertex = 0; has_seams && vertex < points.size(); ++vertex) clusters.push_back(vertex / 2);
    groups.resize(pick(3) == 0 ? offsets.size() - 1 : 0);
    for (u32& group : groups) group = pick(8) == 0 ? pick(3) : 1;
    if (!has_polygons) offsets.clear();
  }

  [[nodiscard]] View positions() const { return view_of(&points[0].x, points.size(), 3); }
  [[nodiscard]] FaceView faces() const { return {indices, offsets}; }

  /// For each corner. Zero for those of a face with no area.
  [[nodiscard]] std::vector<Point3> plain_normals() const {
    const std::vector<Corner> corners = measure();
    std::vector<std::size_t> fans(corners.size());
    std::iota(fans.begin(), fans.end(), 0);
    for (std::size_t a = 0; a < corners.size(); ++a) {
      for (std::size_t b = 0; b < corners.size(); ++b) {
        if (are_smooth(corners[a], corners[b])) std::ranges::replace(fans, +fans[a], +fans[b]);
      }
    }
    std::map<std::size_t, Point3> sums;
    for (std::size_t c = 0; c < corners.size(); ++c) sums[fans[c]] += corners[c].normal * corners[c].angle;
    std::vector<Point3> normals(corners.size());
    for (std::size_t c = 0; c < corners.size(); ++c) {
      const Point3 sum = sums[fans[c]];
      normals[c] = length(sum) > 1e-4 ? sum / length(sum) : Point3{};
    }
    return normals;
  }

 private:
  struct Corner {
    u32 before, at, after, group;
    Point3 normal;
    double angle;
  };

  [[nodiscard]] std::vector<Corner> measure() const {
    std::vector<Corner> corners;
    for (u64 f = 0; f < faces().size(); ++f) {
      const std::span<const u32> face = faces()[f];
      const auto vertex = [&](std::size_t k) { return face[k % face.size()]; };
      Point3 normal{};
      for (std::size_t k = 2; k < face.size(); ++k)
        normal += cross(points[face[k - 1]] - points[face[0]], points[face[k]] - points[face[0]]);
      if (length(normal) > 0) normal = normal / length(normal);
      for (std::size_t k = face.size(); k < 2 * face.size(); ++k) {
        const Point3 onward = points[vertex(k + 1)] - points[vertex(k)];
        const Point3 back = points[vertex(k - 1)] - points[vertex(k)];
        const double turn = std::atan2(dot(cross(onward, back), normal), dot(onward, back));
        corners.push_back({vertex(k - 1) / 2, vertex(k) / 2, vertex(k + 1) / 2, groups.empty() ? 1 : groups[f], normal,
                           turn < 0 ? turn + 2 * std::numbers::pi : turn});
      }
    }
    return corners;
  }

  [[nodiscard]] bool are_smooth(const Corner& a, const Corner& b) const {
    if (a.at != b.at || a.after != b.before || a.group != b.group || a.group == 0) return false;
    if (a.normal == Point3{} || b.normal == Point3{}) return false;
    const double bend = std::atan2(length(cross(a.normal, b.normal)), dot(a.normal, b.normal)) * 180 / std::numbers::pi;
    return bend < std::min(angle, 170.0) - 0.01;
  }
};

inline Point3 normal_in(const VertexNormals& found, u64 vertex) {
  return {found.normals[3 * vertex], found.normals[3 * vertex + 1], found.normals[3 * vertex + 2]};
}

}  // namespace meshweld::test
