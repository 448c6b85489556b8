#include "mesh/triangulate.hpp"

#include <span>
#include <vector>

#include "mesh/apply.hpp"
#include "mesh/columns.hpp"
#include "mesh/joined.hpp"
#include "mesh/polygon.hpp"
#include "mesh/validate.hpp"
#include "meshweld/triangulate.hpp"

namespace meshweld {
namespace {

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
    PolygonCutter cutter;
    for (u64 f = begin; f < end; ++f) {
      for (const CornerTriple& triangle : cutter.cut(positions, faces[f])) {
        for (const u32 corner : triangle) pieces.corners.push_back(faces.start(f) + corner);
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
