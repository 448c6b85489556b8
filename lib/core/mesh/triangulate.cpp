// Convex polygons become fans. The others are cut by ear clipping, as they are seen along their largest axis.
#include "mesh/triangulate.hpp"

#include <cmath>
#include <queue>
#include <span>
#include <vector>

#include "base/point_tree.hpp"
#include "mesh/apply.hpp"
#include "mesh/columns.hpp"
#include "mesh/joined.hpp"
#include "mesh/validate.hpp"
#include "meshweld/triangulate.hpp"
#include "platform/progress.hpp"

namespace meshweld {
namespace {

// ---- Ear clipping ----
//
// Triangulates a polygon by ear clipping (Meisters, "Polygons have ears", 1975). The ear with the shortest diagonal
// goes first. An outline that has no ear, as one that crosses itself, loses the corner that comes nearest to being one.

/// The sine of a bend that counts as none. A diagonal past such a corner runs along an edge of the mesh, and the face
/// on the other side of that edge may choose the same one.
constexpr double straight_bend = 1e-3;

/// Positive if the three run anticlockwise: twice their area.
double turn(const Point3& a, const Point3& b, const Point3& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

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
    /// Whether an anticlockwise outline in the plane z = 0 turns left at `corner`, by more than rounding could explain.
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

/// Appends the n - 2 triangles of such an outline, as corner numbers that count from `base`. Whatever its shape, each
/// side belongs to one triangle and each diagonal to two.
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

// ---- Cutting elements ----

/// The polygon seen along its largest axis, anticlockwise. Empty if it has no area or no finite shape.
void project(const Positions& positions, std::span<const u32> face, std::vector<Point3>& outline) {
  constexpr double largest_squared_size = 1e200;  // Products of such lengths are finite.
  outline.clear();
  const Point3 origin = positions[face[0]];
  Point3 normal{};
  for (const u32 vertex : face) {
    const Point3 corner = positions[vertex] - origin;
    if (!(dot(corner, corner) < largest_squared_size)) return outline.clear();
    if (!outline.empty()) normal += cross(outline.back(), corner);
    outline.push_back(corner);
  }
  int axis = std::abs(normal.y) > std::abs(normal.x) ? 1 : 0;
  if (std::abs(normal.z) > std::abs(coordinate(normal, axis))) axis = 2;
  if (coordinate(normal, axis) == 0) return outline.clear();
  const int step = coordinate(normal, axis) > 0 ? 1 : 2;
  for (Point3& corner : outline)
    corner = {coordinate(corner, (axis + step) % 3), coordinate(corner, (axis + 3 - step) % 3), 0};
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

struct Pieces {
  std::vector<u64> sources;
  std::vector<u64> corners;
};

/// Replaces elements by pieces of `arity` corners; `cut(begin, end)` gives those of a block.
template <class Cut>
void cut_elements(Mesh& mesh, Elements Mesh::*which, u32 arity, const Cut& cut) {
  const Elements& elements = mesh.*which;
  if (elements.offsets.empty() && elements.arity == arity) return;
  CleanFaces made;
  for (const Pieces& pieces : map_blocks(elements.size(), cut)) {
    made.face_sources.insert(made.face_sources.end(), pieces.sources.begin(), pieces.sources.end());
    made.corner_sources.insert(made.corner_sources.end(), pieces.corners.begin(), pieces.corners.end());
  }
  made.indices.resize(made.corner_sources.size());
  parallel_for(made.indices.size(), [&](u64 c) { made.indices[c] = elements.indices[made.corner_sources[c]]; });
  replace_elements(mesh, which, made, arity);
}

}  // namespace

u64 cut_polygons(Mesh& mesh) {
  const FaceView faces = mesh.faces.view();
  const Positions positions(mesh.positions.view());
  const u64 too_short = parallel_sum(faces.size(), [&](u64 f) { return faces[f].size() < 3; });
  cut_elements(mesh, &Mesh::faces, 3, [&](u64 begin, u64 end) {
    Pieces pieces;
    std::vector<Point3> outline;
    for (u64 f = begin; f < end; ++f) {
      const u64 base = faces.start(f);
      const u64 size = faces[f].size();
      if (size > 3) project(positions, faces[f], outline);
      if (size <= 3 || outline.empty() || fan_fits(outline)) {
        for (u64 k = 1; k + 1 < size; ++k) pieces.corners.insert(pieces.corners.end(), {base, base + k, base + k + 1});
      } else {
        clip_ears(outline, base, pieces.corners);
      }
      pieces.sources.resize(pieces.corners.size() / 3, f);
    }
    return pieces;
  });
  return too_short;
}

u64 triangulate(Mesh& mesh) {
  u64 dropped = 0;
  with_threads(0, [&] {
    check_mesh(mesh);
    dropped = cut_polygons(mesh);
  });
  return dropped;
}

Array<u32> triangles_of(const Mesh& mesh) {
  if (mesh.faces.offsets.empty() && mesh.faces.arity == 3) return mesh.faces.indices;
  Mesh bare = bare_faces(mesh);
  triangulate(bare);
  return std::move(bare.faces.indices);
}

void split_lines(Mesh& mesh) {
  const FaceView lines = mesh.lines.view();
  cut_elements(mesh, &Mesh::lines, 2, [&](u64 begin, u64 end) {
    Pieces pieces;
    for (u64 l = begin; l < end; ++l) {
      const u64 base = lines.start(l);
      if (lines[l].size() == 1) pieces.corners.insert(pieces.corners.end(), {base, base});
      for (u64 k = 1; k < lines[l].size(); ++k) pieces.corners.insert(pieces.corners.end(), {base + k - 1, base + k});
      pieces.sources.resize(pieces.corners.size() / 2, l);
    }
    return pieces;
  });
}

}  // namespace meshweld
