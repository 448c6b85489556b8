// Convex polygons become fans. The others are cut by ear clipping, as they are seen along their largest axis.
#include "mesh/triangulate.hpp"

#include <cmath>

#include "mesh/apply.hpp"
#include "mesh/columns.hpp"
#include "mesh/ear_clipping.hpp"
#include "mesh/joined.hpp"
#include "mesh/validate.hpp"
#include "meshweld/triangulate.hpp"

namespace meshweld {
namespace {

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
