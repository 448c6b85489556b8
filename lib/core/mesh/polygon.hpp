// Cuts polygons, and the flat holes of a repair, into triangles.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "base/point_tree.hpp"
#include "mesh/columns.hpp"

namespace meshweld {

/// A triangle, by the numbers of its corners in a polygon.
using CornerTriple = std::array<u32, 3>;

/// A polygon of n corners gives n - 2 triangles, which are wound as it is. They last until the next call.
class PolygonCutter {
 public:
  std::span<const CornerTriple> cut(const Positions& positions, std::span<const u32> face);

  /// `points` are the corners of an outline, and then those of islands inside it, which are wound the other way.
  /// `loop_ends` says where each of these ends. An island adds two triangles more than it has corners. An outline
  /// without area gives none.
  std::span<const CornerTriple> cut(std::span<const Point3> points, std::span<const u32> loop_ends);

 private:
  void cut_outline();
  void cut_into_fan(std::size_t corners);

  std::vector<Point3> points_;
  std::vector<CornerTriple> triangles_;
};

}  // namespace meshweld
