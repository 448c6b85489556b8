#include "ops/topology/soup.hpp"

#include <algorithm>

#include "mesh/columns.hpp"
#include "weld/copy_rows.hpp"

namespace meshweld {
namespace {

constexpr u64 most_shared_one_in = 32;

/// Also those with fewer than three corners, whose sides are not all open.
std::vector<u32> faces_that_share(const FaceView& faces, u64 vertex_count) {
  // Of the corners at a vertex, one writes last, and any other then finds that it is not alone.
  Array<u32> only_corners(vertex_count);
  u32* only_corner = only_corners.data();
  const u32* vertex_of = faces.indices.data();
  parallel_for(faces.indices.size(), [=](u64 c) { atomic_store(only_corner[vertex_of[c]], static_cast<u32>(c)); });
  parallel_for(faces.indices.size(), [=](u64 c) {
    if (atomic_load(only_corner[vertex_of[c]]) != c) atomic_store(only_corner[vertex_of[c]], no_index);
  });
  const auto is_shared = [=](u32 vertex) { return only_corner[vertex] == no_index; };
  return parallel_select(
      faces.size(), [=](u32 face) { return faces[face].size() < 3 || std::ranges::any_of(faces[face], is_shared); });
}

Mesh mesh_of_faces(const std::vector<u32>& chosen, const FaceView& faces, const View& positions) {
  Mesh mesh;
  Array<u32>& indices = mesh.faces.indices;
  mesh.faces.offsets.push_back(0);
  for (const u32 face : chosen) {
    indices.insert(indices.end(), faces[face].begin(), faces[face].end());
    mesh.faces.offsets.push_back(indices.size());
  }
  std::vector<u32> used(indices.begin(), indices.end());
  std::sort(used.begin(), used.end());
  used.erase(std::unique(used.begin(), used.end()), used.end());
  for (u32& vertex : indices) vertex = static_cast<u32>(std::ranges::lower_bound(used, vertex) - used.begin());
  mesh.positions = new_column("position", positions.type, positions.components, used.size());
  copy_rows(positions, std::span<const u32>(used), mesh.positions.data.data(), positions.row_size());
  return mesh;
}

}  // namespace

std::optional<Soup> as_soup(const FaceView& faces, const View& positions) {
  const u64 corners = faces.indices.size();
  if (corners > max_vertices || positions.count < corners - corners / most_shared_one_in) return std::nullopt;
  const std::vector<u32> sharing = faces_that_share(faces, positions.count);
  if (sharing.size() > faces.size() / most_shared_one_in) return std::nullopt;
  Mesh rest = mesh_of_faces(sharing, faces, positions);
  return Soup{faces.size() - sharing.size(), corners - rest.faces.indices.size(), std::move(rest)};
}

}  // namespace meshweld
