#include "ops/keep_solids.hpp"

#include <algorithm>

#include "mesh/origin.hpp"
#include "ops/diagnosis.hpp"
#include "ops/topology/components.hpp"
#include "ops/topology/pinches.hpp"

namespace meshweld {
namespace {

/// For each vertex, the first of its cluster.
Array<u32> find_anchors(const Mesh& mesh, const Array<u32>& labels, const WeldOptions& how) {
  Weld places = weld({mesh.positions.view(), {}, labels.empty() ? nullptr : labels.data()}, how);
  parallel_for(places.remap.size(), [&](u64 vertex) { places.remap[vertex] = places.anchors[places.remap[vertex]]; });
  return std::move(places.remap);
}

/// For each vertex, the one that stands for all that a reader takes to be the same.
Array<u32> vertices_as_read(const Mesh& mesh, bool has_seams) {
  if (!origin_of(mesh).format.shared_vertices) return find_anchors(mesh, {}, {.execution = on_this_cpu()});
  Array<u32> same_as = counting(mesh.vertex_count());
  if (!has_seams) return same_as;
  Mesh seamless = close_stored_seams(mesh);
  // Parting the surfaces can take a cut, after which the corners are others.
  if (seamless.faces.indices.size() != mesh.faces.indices.size()) seamless = without_seams(mesh, {});
  std::vector<u32> first_stored(seamless.vertex_count(), no_index);
  for (u64 corner = 0; corner < mesh.faces.indices.size(); ++corner) {
    u32& first = first_stored[seamless.faces.indices[corner]];
    first = std::min(first, mesh.faces.indices[corner]);
  }
  for (u64 corner = 0; corner < mesh.faces.indices.size(); ++corner) {
    u32& same = same_as[mesh.faces.indices[corner]];
    same = std::min(same, first_stored[seamless.faces.indices[corner]]);
  }
  for (u32& same : same_as) same = same_as[same];
  return same_as;
}

std::vector<bool> find_vertices_of_solids(const FaceView& faces, u64 vertex_count) {
  const Adjacency adjacency(faces, vertex_count);
  const Components parts(adjacency);
  std::vector<bool> part_is_solid(parts.first_vertices.size(), true);
  for (const u32 edge : adjacency.edges_where([&](u32 half) { return !adjacency.is_paired(half); }))
    part_is_solid[parts.part_of_vertex[adjacency.from(edge)]] = false;
  std::vector<bool> is_in_solid(vertex_count);
  for (u64 vertex = 0; vertex < vertex_count; ++vertex)
    is_in_solid[vertex] = parts.corner_of_vertex[vertex] != no_index && part_is_solid[parts.part_of_vertex[vertex]];
  return is_in_solid;
}

/// The merges in the clusters that hold a vertex of a solid, among the vertices that `same_as` leaves.
Array<u32> merges_at_solids(Array<u32> anchors, const Array<u32>& same_as, const std::vector<bool>& is_in_solid) {
  std::vector<bool> holds_solid(anchors.size(), false);
  for (u32 vertex = 0; vertex < anchors.size(); ++vertex) {
    if (is_in_solid[vertex]) holds_solid[anchors[vertex]] = true;
  }
  for (u32 vertex = 0; vertex < anchors.size(); ++vertex) {
    if (!holds_solid[anchors[vertex]]) anchors[vertex] = vertex;
    if (same_as[vertex] != vertex) anchors[vertex] = no_index;
  }
  return anchors;
}

}  // namespace

bool lock_solids(const Mesh& mesh, bool has_seams, const WeldOptions& how, Array<u32>& labels) {
  if (how.tolerance == 0 && !origin_of(mesh).format.shared_vertices) return false;
  const u64 count = mesh.vertex_count();
  const Array<u32> same_as = vertices_as_read(mesh, has_seams);
  Array<u32> indices(mesh.faces.indices.size());
  parallel_for(indices.size(), [&](u64 corner) { indices[corner] = same_as[mesh.faces.indices[corner]]; });
  const FaceView faces{indices, mesh.faces.offsets, mesh.faces.arity};
  const std::vector<bool> is_in_solid = find_vertices_of_solids(faces, count);
  if (std::ranges::count(is_in_solid, true) == 0) return false;
  if (!merging_pinches(faces, merges_at_solids(find_anchors(mesh, labels, how), same_as, is_in_solid))) return false;

  // Each label becomes the number of a vertex that has it, so that none means two things.
  labels.resize(count, 0);
  const Array<u32> old = labels;
  std::vector<u32> first_with_label(u64{std::ranges::max(old)} + 1, no_index);
  for (u32 vertex = 0; vertex < count; ++vertex) {
    if (is_in_solid[same_as[vertex]]) {
      labels[vertex] = old[vertex] == old[same_as[vertex]] ? same_as[vertex] : vertex;
    } else {
      u32& first = first_with_label[old[vertex]];
      first = std::min(first, vertex);
      labels[vertex] = first;
    }
  }
  return true;
}

}  // namespace meshweld
