#include "formats/stored.hpp"

#include <map>

#include "mesh/joined.hpp"
#include "mesh/parts.hpp"
#include "mesh/triangulate.hpp"
#include "mesh/used_vertices.hpp"
#include "ops/diagnosis.hpp"
#include "platform/call.hpp"

namespace meshweld::io {
namespace {

/// For each stored mesh that has faces, their ranges. Empty for a format that holds one mesh.
std::map<u32, std::vector<Range>> faces_of_stored_meshes(const Mesh& mesh, const Codec& codec) {
  std::map<u32, std::vector<Range>> faces_of_mesh;
  if (codec.number_meshes == nullptr) return faces_of_mesh;
  const std::vector<u32> mesh_of_part = codec.number_meshes(mesh);
  for (std::size_t part = 0; part < mesh_of_part.size(); ++part) {
    const Range faces = elements_of_part(mesh, part);
    if (faces.begin != faces.end) faces_of_mesh[mesh_of_part[part]].push_back(faces);
  }
  return faces_of_mesh;
}

bool is_triangulated_when_stored(const Mesh& mesh, const Codec& codec) {
  return !codec.traits.polygons && (!mesh.faces.offsets.empty() || mesh.faces.arity != 3);
}

/// Some bare faces, with the vertices that they use.
Mesh take_faces(const Mesh& mesh, const std::vector<Range>& ranges, UsedVertices& used) {
  const FaceView all = mesh.faces.view();
  const bool has_offsets = !all.offsets.empty();
  Mesh piece;
  piece.faces.arity = mesh.faces.arity;
  if (has_offsets) piece.faces.offsets.push_back(0);
  for (const Range& range : ranges) {
    for (u64 face = range.begin; face < range.end; ++face) {
      for (const u32 vertex : all[face]) piece.faces.indices.push_back(vertex);
      if (has_offsets) piece.faces.offsets.push_back(piece.faces.indices.size());
    }
  }
  piece.positions = take_rows(mesh.positions, used.renumber({&piece.faces.indices}));
  return piece;
}

/// Whether the file may have had to split vertices: for their values, or between the materials of a scene.
bool may_have_seams(const Mesh& mesh, const Codec& codec) {
  const bool is_scene = codec.open != nullptr || !codec.round_trips;
  return closes_seams(codec.traits) && (is_scene || !mesh.attributes.empty());
}

}  // namespace

bool is_cut_when_stored(const Mesh& mesh, const Codec& codec) {
  return is_triangulated_when_stored(mesh, codec) || faces_of_stored_meshes(mesh, codec).size() > 1;
}

void for_each_stored_mesh(const Mesh& mesh, const Codec& codec, Callback<Mesh&> use) {
  const auto finish_and_use = [&](Mesh bare) {
    if (is_triangulated_when_stored(bare, codec)) cut_polygons(bare);
    use(bare);
  };
  const std::map<u32, std::vector<Range>> faces_of_mesh = faces_of_stored_meshes(mesh, codec);
  if (faces_of_mesh.size() < 2) return finish_and_use(bare_faces(mesh));
  UsedVertices used(mesh.vertex_count());
  for (const auto& [number, ranges] : faces_of_mesh) finish_and_use(take_faces(mesh, ranges, used));
}

void for_each_written_mesh(const Mesh& mesh, const Codec& codec, const WriteOptions& options, Callback<Mesh&> use) {
  if (codec.fit == nullptr) return for_each_stored_mesh(mesh, codec, use);
  Mesh fitted = bare_faces(mesh);
  fitted.parts = mesh.parts;
  fitted.origin = mesh.origin;
  if (is_triangulated_when_stored(fitted, codec)) cut_polygons(fitted);
  codec.fit(fitted, options);
  if (codec.traits.shared_vertices) return for_each_stored_mesh(fitted, codec, use);
  fitted = merged_by_position(fitted, on_this_cpu());
  use(fitted);
}

MeshTopology topology_as_read(const Mesh& mesh) {
  return origin_of(mesh).format.shared_vertices ? topology(mesh) : topology(merged_by_position(mesh, on_this_cpu()));
}

void for_each_surface_as_read(const Mesh& mesh, const Codec& codec, Callback<Mesh&> use) {
  for_each_stored_mesh(mesh, codec, [&](Mesh& stored) {
    if (!codec.traits.shared_vertices) {
      stored = merged_by_position(stored, on_this_cpu());
    } else if (may_have_seams(mesh, codec)) {
      stored = bare_surface_of({&stored}, Sameness::stored_seams_closed);
    }
    use(stored);
  });
}

}  // namespace meshweld::io
