// A polygon is seen along its largest axis. If it is convex, it becomes a fan. The others are cut by ear clipping
// (Meisters, "Polygons have ears", 1975), and the ear with the shortest diagonal goes first. An outline that has no
// ear, as one that crosses itself, loses the corner that comes nearest to being one.
//
// An island first becomes part of the outline, through a bridge from its rightmost corner to a corner that it can see.
#include "mesh/polygon.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "platform/progress.hpp"

namespace meshweld {
namespace {

// ---- Ear clipping ----

/// The sine of a bend that counts as none. A diagonal past such a corner runs along an edge of the mesh, and the face
/// on the other side of that edge may choose the same one.
constexpr double straight_bend = 1e-3;

/// Positive if the three run anticlockwise: twice their area.
double turn(const Point3& a, const Point3& b, const Point3& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

/// Whether an anticlockwise outline in the plane z = 0 turns left at `corner`, by more than rounding could explain.
bool is_clearly_convex(const Point3& previous, const Point3& corner, const Point3& next) {
  const Point3 in = corner - previous;
  const Point3 out = next - corner;
  return turn(previous, corner, next) > straight_bend * std::max(dot(in, out), 0.0);
}

/// The point of a box that lies furthest to the left of a line.
Point3 leftmost(const AlignedBox& box, const Point3& from, const Point3& to) {
  return {to.y < from.y ? box.high.x : box.low.x, to.x > from.x ? box.high.y : box.low.y, 0};
}

/// How fit a corner is to be clipped, best first.
enum class Grade {
  spike,        ///< The outline stays in place or doubles back, which would mislead the tests of its neighbours.
  ear,          ///< Its triangle lies inside.
  grazing_ear,  ///< Its diagonal all but touches another corner.
  flat_ear,     ///< It has next to no area.
  straight,     ///< It has no area.
  blocked,      ///< Its triangle holds another corner.
  reflex,
};

struct Candidate {
  Grade grade;
  double squared_diagonal;
  u32 corner;
  auto operator<=>(const Candidate&) const = default;
};

/// Only these can be the first to get into an ear.
PointTree tree_of_unconvex_corners(std::span<const Point3> outline) {
  std::vector<PointTree::Item> items;
  const std::size_t size = outline.size();
  for (u32 corner = 0; corner < size; ++corner) {
    const Point3& previous = outline[(corner + size - 1) % size];
    if (!is_clearly_convex(previous, outline[corner], outline[(corner + 1) % size]))
      items.push_back({outline[corner], corner});
  }
  return PointTree(std::move(items));
}

/// What is left of an outline, as a ring of corners.
class Ring {
 public:
  explicit Ring(std::span<const Point3> outline)
      : points_(outline), obstacles_(tree_of_unconvex_corners(outline)), links_(outline.size()) {
    const std::size_t size = outline.size();
    for (std::size_t corner = 0; corner < size; ++corner)
      links_[corner] = {static_cast<u32>((corner + size - 1) % size), static_cast<u32>((corner + 1) % size)};
  }

  [[nodiscard]] u32 previous(u32 corner) const { return links_[corner].previous; }
  [[nodiscard]] u32 next(u32 corner) const { return links_[corner].next; }
  [[nodiscard]] bool has(u32 corner) const { return previous(next(corner)) == corner; }

  void remove(u32 corner) {
    links_[previous(corner)].next = next(corner);
    links_[next(corner)].previous = previous(corner);
  }

  [[nodiscard]] Candidate judge(u32 corner) const {
    const Point3& before = points_[previous(corner)];
    const Point3& after = points_[next(corner)];
    return {grade(before, points_[corner], after), dot(after - before, after - before), corner};
  }

 private:
  struct Links {
    u32 previous;
    u32 next;
  };

  [[nodiscard]] Grade grade(const Point3& before, const Point3& tip, const Point3& after) const {
    const double bend = turn(before, tip, after);
    if (bend < 0) return Grade::reflex;
    if (bend == 0) return dot(tip - before, after - tip) <= 0 ? Grade::spike : Grade::straight;
    const Grade by_obstacles = grade_by_obstacles(before, tip, after);
    return is_clearly_convex(before, tip, after) ? by_obstacles : std::max(by_obstacles, Grade::flat_ear);
  }

  /// Corners at the place of the triangle's own, as at the ends of a keyhole's slit, are no obstacles.
  [[nodiscard]] Grade grade_by_obstacles(const Point3& before, const Point3& tip, const Point3& after) const {
    // A corner with a straight bend between the diagonal's ends lies within a quarter of that share of its length.
    const double margin = straight_bend / 4 * dot(after - before, after - before);
    AlignedBox reach;
    for (const Point3& corner : {before, tip, after}) reach.add(corner);
    const double widening = straight_bend / 4 * length(after - before);
    reach = {reach.low - Point3{widening, widening, 0}, reach.high + Point3{widening, widening, 0}};

    Grade found = Grade::ear;
    const auto may_hold_obstacle = [&](const AlignedBox& box) {
      const double allowed = found == Grade::ear ? margin : 0;
      return found != Grade::blocked && box.meets(reach) && turn(before, tip, leftmost(box, before, tip)) >= 0 &&
             turn(tip, after, leftmost(box, tip, after)) >= 0 &&
             turn(after, before, leftmost(box, after, before)) >= -allowed;
    };
    obstacles_.search(tip, may_hold_obstacle, [&](const PointTree::Item& item) {
      const Point3& at = item.point;
      if (!has(item.number) || at == before || at == tip || at == after || !may_hold_obstacle({at, at})) return;
      found = turn(after, before, at) >= 0 ? Grade::blocked : Grade::grazing_ear;
    });
    return found;
  }

  std::span<const Point3> points_;
  PointTree obstacles_;
  std::vector<Links> links_;
};

/// Appends the n - 2 triangles of such an outline. Whatever its shape, each side belongs to one triangle and each
/// diagonal to two.
void clip_ears(std::span<const Point3> outline, std::vector<CornerTriple>& triangles) {
  constexpr u64 clips_between_polls = 4096;
  Ring ring(outline);
  std::vector<Candidate> latest(outline.size());
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
  const auto rank = [&](u32 corner) {
    latest[corner] = ring.judge(corner);
    queue.push(latest[corner]);
  };
  for (u32 corner = 0; corner < outline.size(); ++corner) rank(corner);

  for (u64 left = outline.size(); left >= 3;) {
    const Candidate best = queue.top();
    queue.pop();
    if (!ring.has(best.corner) || best != latest[best.corner]) continue;
    const u32 previous = ring.previous(best.corner);
    const u32 next = ring.next(best.corner);
    triangles.push_back({previous, best.corner, next});
    ring.remove(best.corner);
    rank(previous);
    rank(next);
    --left;
    if (left % clips_between_polls == 0) poll_progress();
  }
}

// ---- Flat outlines ----

/// Puts the points in the plane z = 0, with the first at the origin, so that the first `outline_size` of them run
/// anticlockwise. Returns false if those have no area or no finite shape.
bool flatten(std::vector<Point3>& points, std::size_t outline_size) {
  constexpr double largest_squared_size = 1e200;  // Products of such lengths are finite.
  const Point3 origin = points[0];
  Point3 normal{};
  for (std::size_t k = 0; k < points.size(); ++k) {
    points[k] = points[k] - origin;
    if (!(dot(points[k], points[k]) < largest_squared_size)) return false;
    if (k != 0 && k < outline_size) normal += cross(points[k - 1], points[k]);
  }
  const int axis = largest_axis(normal);
  if (coordinate(normal, axis) == 0) return false;
  const int step = coordinate(normal, axis) > 0 ? 1 : 2;
  for (Point3& point : points)
    point = {coordinate(point, (axis + step) % 3), coordinate(point, (axis + 3 - step) % 3), 0};
  return true;
}

/// Whether every triangle of the fan from the first corner has area, and the fan turns less than half way round.
bool fan_fits(std::span<const Point3> outline) {
  const auto turns_left = [&](std::size_t a, std::size_t b) {
    return outline[a].x * outline[b].y > outline[a].y * outline[b].x;
  };
  const std::size_t last = outline.size() - 1;
  for (std::size_t k = 1; k < last; ++k) {
    if (!turns_left(k, k + 1) || !turns_left(1, k + 1)) return false;
  }
  return is_clearly_convex(outline[0], outline[1], outline[2]) &&
         is_clearly_convex(outline[last - 1], outline[last], outline[0]);
}

// ---- Islands ----

/// An outline that has taken in some islands, as numbers of points. The ends of a bridge occur twice.
class BridgedOutline {
 public:
  BridgedOutline(std::span<const Point3> points, u32 outline_size) : points_(points), corners_(outline_size) {
    std::iota(corners_.begin(), corners_.end(), 0);
  }

  [[nodiscard]] const std::vector<u32>& corners() const { return corners_; }

  /// No island that is still to come may reach further right.
  void add_island(u32 begin, u32 end, u32 rightmost) {
    const std::size_t landing = corner_seen_from(points_[rightmost]);
    std::vector<u32> detour;
    for (u32 k = 0; k <= end - begin; ++k) detour.push_back(begin + (rightmost - begin + k) % (end - begin));
    detour.push_back(corners_[landing]);
    corners_.insert(corners_.begin() + static_cast<std::ptrdiff_t>(landing) + 1, detour.begin(), detour.end());
  }

 private:
  [[nodiscard]] const Point3& at(std::size_t corner) const { return points_[corners_[corner % corners_.size()]]; }

  [[nodiscard]] bool opens_towards(std::size_t corner, const Point3& point) const {
    const Point3& before = at(corner + corners_.size() - 1);
    const bool is_left_of_arrival = turn(before, at(corner), point) > 0;
    const bool is_left_of_departure = turn(at(corner), at(corner + 1), point) > 0;
    if (turn(before, at(corner), at(corner + 1)) > 0) return is_left_of_arrival && is_left_of_departure;
    return is_left_of_arrival || is_left_of_departure;
  }

  /// A ray to the right meets a side. That side's right end can be seen, or else the corner before it that is nearest
  /// to the ray by angle.
  [[nodiscard]] std::size_t corner_seen_from(const Point3& eye) const {
    Point3 hit{AlignedBox::far, eye.y, 0};
    std::size_t best = 0;
    for (std::size_t corner = 0; corner < corners_.size(); ++corner) {
      const Point3& low = at(corner);
      const Point3& high = at(corner + 1);
      if (low.y > eye.y || high.y < eye.y || low.y == high.y) continue;
      const double x = low.x + (high.x - low.x) * ((eye.y - low.y) / (high.y - low.y));
      if (x < eye.x || x >= hit.x) continue;
      hit.x = x;
      const bool takes_low = low.y == eye.y || (high.y != eye.y && low.x > high.x);
      best = takes_low ? corner : (corner + 1) % corners_.size();
    }

    const Point3 end = at(best);
    const double side = end.y > eye.y ? 1 : -1;
    std::pair least{AlignedBox::far, AlignedBox::far};
    for (std::size_t corner = 0; corner < corners_.size(); ++corner) {
      const Point3& point = at(corner);
      const bool is_in_view = point.x > eye.x && point.x <= end.x && side * (point.y - eye.y) >= 0 &&
                              side * turn(hit, end, point) >= 0 && side * turn(end, eye, point) >= 0;
      if (!is_in_view || !opens_towards(corner, eye)) continue;
      const std::pair slope_and_distance{std::abs(point.y - eye.y) / (point.x - eye.x), point.x};
      if (slope_and_distance >= least) continue;
      least = slope_and_distance;
      best = corner;
    }
    return best;
  }

  std::span<const Point3> points_;
  std::vector<u32> corners_;
};

std::vector<u32> bridge_islands(std::span<const Point3> points, std::span<const u32> loop_ends) {
  struct Island {
    u32 begin, end, rightmost;
  };
  std::vector<Island> islands;
  for (std::size_t loop = 1; loop < loop_ends.size(); ++loop) {
    Island island{loop_ends[loop - 1], loop_ends[loop], loop_ends[loop - 1]};
    for (u32 corner = island.begin; corner < island.end; ++corner) {
      if (points[corner].x > points[island.rightmost].x) island.rightmost = corner;
    }
    islands.push_back(island);
  }
  std::ranges::stable_sort(islands, std::greater(), [&](const Island& island) { return points[island.rightmost].x; });
  BridgedOutline outline(points, loop_ends[0]);
  for (const Island& island : islands) {
    poll_progress();
    outline.add_island(island.begin, island.end, island.rightmost);
  }
  return outline.corners();
}

}  // namespace

void PolygonCutter::cut_into_fan(std::size_t corners) {
  for (u32 k = 1; k + 1 < corners; ++k) triangles_.push_back({0, k, k + 1});
}

void PolygonCutter::cut_outline() {
  if (!flatten(points_, points_.size()) || fan_fits(points_)) return cut_into_fan(points_.size());
  clip_ears(points_, triangles_);
}

std::span<const CornerTriple> PolygonCutter::cut(const Positions& positions, std::span<const u32> face) {
  triangles_.clear();
  if (face.size() <= 3) {
    cut_into_fan(face.size());
    return triangles_;
  }
  points_.clear();
  for (const u32 vertex : face) points_.push_back(positions[vertex]);
  cut_outline();
  return triangles_;
}

std::span<const CornerTriple> PolygonCutter::cut(std::span<const Point3> points, std::span<const u32> loop_ends) {
  triangles_.clear();
  points_.assign(points.begin(), points.end());
  if (!flatten(points_, loop_ends[0])) return triangles_;
  const std::vector<u32> corners = bridge_islands(points_, loop_ends);
  std::vector<Point3> outline;
  outline.reserve(corners.size());
  for (const u32 corner : corners) outline.push_back(points_[corner]);
  clip_ears(outline, triangles_);
  for (CornerTriple& triangle : triangles_) {
    for (u32& corner : triangle) corner = corners[corner];
  }
  return triangles_;
}

}  // namespace meshweld
