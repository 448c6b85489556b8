// Convex polygons become fans. The others go to GLU's tessellator, which needs no OpenGL context, unless they are long.
#include "mesh/triangulate.hpp"

#include <GL/glu.h>

#include <array>
#include <cmath>

#include "mesh/apply.hpp"
#include "mesh/columns.hpp"
#include "mesh/joined.hpp"
#include "mesh/monotone.hpp"
#include "mesh/validate.hpp"
#include "meshweld/triangulate.hpp"

namespace meshweld {
namespace {

using Flat = std::vector<std::array<double, 3>>;

/// The polygon seen along its largest axis, anticlockwise. Empty if it has no area or no finite shape.
void flatten(const Positions& positions, std::span<const u32> face, Flat& flat) {
  flat.clear();
  const Vec3<double> origin = positions[face[0]];
  std::array<double, 3> normal{};
  for (const u32 vertex : face) {
    const Vec3<double> p = positions[vertex] - origin;
    flat.push_back({p.x, p.y, p.z});
    const auto& a = flat[flat.size() - std::min<std::size_t>(flat.size(), 2)];
    const auto& b = flat.back();
    for (int c = 0; c < 3; ++c) normal[c] += a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
    if (!std::ranges::all_of(b, [](double x) { return std::abs(x) < 1e100; })) {
      flat.clear();
      return;
    }
  }
  const auto axis = std::ranges::max_element(normal, {}, [](double x) { return std::abs(x); }) - normal.begin();
  if (normal[axis] == 0) flat.clear();
  const int turn = normal[axis] > 0 ? 1 : 2;
  for (auto& p : flat) p = {p[(axis + turn) % 3], p[(axis + 3 - turn) % 3], 0};
}

/// Whether every triangle of the fan from the first corner has area, and the fan turns less than half way round.
bool fan_fits(const Flat& flat) {
  const auto turns_left = [&](std::size_t a, std::size_t b) {
    return flat[a][0] * flat[b][1] > flat[a][1] * flat[b][0];
  };
  for (std::size_t k = 1; k + 1 < flat.size(); ++k) {
    if (!turns_left(k, k + 1) || !turns_left(1, k + 1)) return false;
  }
  return true;
}

class Tessellator {
 public:
  /// Appends triangles as corner numbers from `base`, and returns whether that worked.
  bool cut(Flat& flat, u64 base, std::vector<u64>& out) {
    if (!tessellator_) start();
    // The callbacks are called from C, so they must not allocate.
    made_.clear();
    made_.reserve(3 * flat.size());
    failed_ = false;
    gluTessBeginPolygon(tessellator_.get(), this);
    gluTessBeginContour(tessellator_.get());
    for (auto& point : flat) gluTessVertex(tessellator_.get(), point.data(), &point);
    gluTessEndContour(tessellator_.get());
    gluTessEndPolygon(tessellator_.get());
    if (failed_ || made_.empty() || made_.size() % 3 != 0) return false;
    for (const Flat::value_type* point : made_) out.push_back(base + (point - flat.data()));
    return true;
  }

 private:
  void start() {
    tessellator_.reset(gluNewTess());
    if (!tessellator_) throw std::bad_alloc();
    const auto on = [&](GLenum event, auto* function) {
      gluTessCallback(tessellator_.get(), event, reinterpret_cast<_GLUfuncptr>(function));
    };
    on(
        GLU_TESS_VERTEX_DATA, +[](const Flat::value_type* point, Tessellator* self) {
          self->failed_ = self->failed_ || self->made_.size() == self->made_.capacity();
          if (!self->failed_) self->made_.push_back(point);
        });
    on(
        GLU_TESS_ERROR_DATA, +[](GLenum /*error*/, Tessellator* self) { self->failed_ = true; });
    on(
        GLU_TESS_EDGE_FLAG, +[](GLboolean /*flag*/) {});  // Asks for plain triangles rather than strips.
    // Corners that coincide, as at a keyhole, become the first of them. Sides that cross would need a new vertex.
    on(
        GLU_TESS_COMBINE_DATA,
        +[](GLdouble* /*at*/, void** corners, GLfloat* /*weights*/, void** chosen, Tessellator* self) {
          self->failed_ = self->failed_ || corners[2] != nullptr;
          *chosen = corners[0];
        });
    gluTessNormal(tessellator_.get(), 0, 0, 1);
  }

  std::unique_ptr<GLUtesselator, decltype(&gluDeleteTess)> tessellator_{nullptr, gluDeleteTess};
  std::vector<const Flat::value_type*> made_;
  bool failed_ = false;
};

/// Appends triangles as corner numbers from `base`, and returns whether that worked.
bool cut_concave(Flat& flat, u64 base, Tessellator& tessellator, std::vector<u64>& out) {
  // GLU makes better shaped triangles and copes with keyholes, but it keeps the sides that its sweep line crosses in a
  // list, so its time can grow with the square of the corners.
  constexpr std::size_t most_corners_for_glu = 1000;
  if (flat.size() > most_corners_for_glu) {
    const std::vector<u64> corners = cut_simple_polygon(flat);
    for (const u64 corner : corners) out.push_back(base + corner);
    if (!corners.empty()) return true;
  }
  return tessellator.cut(flat, base, out);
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
    Tessellator tessellator;
    Flat flat;
    for (u64 f = begin; f < end; ++f) {
      const u64 base = faces.start(f);
      const u64 size = faces[f].size();
      if (size > 3) flatten(positions, faces[f], flat);
      if (size <= 3 || fan_fits(flat) || !cut_concave(flat, base, tessellator, pieces.corners)) {
        for (u64 k = 1; k + 1 < size; ++k) pieces.corners.insert(pieces.corners.end(), {base, base + k, base + k + 1});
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
