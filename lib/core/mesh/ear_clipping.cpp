#include "mesh/ear_clipping.hpp"

#include <queue>

#include "platform/progress.hpp"

namespace meshweld {
namespace {

/// The sine of a bend that counts as none. A diagonal past such a corner runs along an edge of the mesh, and the face
/// on the other side of that edge may choose the same one.
constexpr double straight_bend = 1e-3;

/// Positive if the three run anticlockwise: twice their area.
double turn(const Point3& a, const Point3& b, const Point3& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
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

}  // namespace

bool is_clearly_convex(const Point3& previous, const Point3& corner, const Point3& next) {
  const Point3 in = corner - previous;
  const Point3 out = next - corner;
  return turn(previous, corner, next) > straight_bend * std::max(dot(in, out), 0.0);
}

void clip_ears(std::span<const Point3> outline, u64 base, std::vector<u64>& triangles) {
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
    triangles.insert(triangles.end(), {base + previous, base + best.corner, base + next});
    ring.remove(best.corner);
    rank(previous);
    rank(next);
    --left;
    if (left % clips_between_polls == 0) poll_progress();
  }
}

}  // namespace meshweld
