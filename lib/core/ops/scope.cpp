#include "ops/scope.hpp"

#include "mesh/adjacency.hpp"
#include "mesh/origin.hpp"
#include "mesh/parts.hpp"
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
  Mesh seamless = bare_surface_of({&mesh}, Sameness::stored_seams_closed);
  // Parting the surfaces can take a cut, after which the corners are others.
  if (seamless.faces.indices.size() != mesh.faces.indices.size())
    seamless = bare_surface_of({&mesh}, Sameness::seams_closed);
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

Array<u32> objects_of_vertices(const Mesh& mesh) {
  const std::vector<u32> objects = number_objects(mesh);
  Array<u32> labels(mesh.vertex_count(), 0);
  for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
    const Range range = vertices_of_part(mesh, p);
    std::fill(labels.data() + range.begin, labels.data() + range.end, objects[p]);
  }
  for (std::size_t p = mesh.parts.size(); p-- != 0;) {
    for (const ElementKind& kind : element_kinds) {
      const FaceView view = (mesh.*kind.elements).view();
      const Range range = elements_of_part(mesh, p, kind);
      for (u64 c = view.start(range.begin); c < view.start(range.end); ++c) labels[view.indices[c]] = objects[p];
    }
  }
  return labels;
}

Array<u32> scope_labels(const Mesh& mesh, const MeshWeldOptions& options) {
  Array<u32> labels = options.per_object ? objects_of_vertices(mesh) : Array<u32>();
  if (!options.boundary_only) return labels;

  const u64 count = mesh.vertex_count();
  const Adjacency adjacency(mesh.faces.view(), count);
  Array<u32> open(count, 0);
  parallel_for(adjacency.size(), [&](u64 corner) {
    const auto half = static_cast<u32>(corner);
    if (!adjacency.is_open(half)) return;
    atomic_store(open[adjacency.from(half)], 1);
    atomic_store(open[adjacency.to(half)], 1);
  });
  // A vertex that may not merge is labelled with its own index, and the others with that of their object's first.
  labels.resize(count, 0);
  std::vector<u32> first_open(mesh.parts.size() + 1, no_index);
  for (u32 v = 0; v < count; ++v) {
    u32& first = first_open[labels[v]];
    if (open[v] != 0 && first == no_index) first = v;
    labels[v] = open[v] != 0 ? first : v;
  }
  return labels;
}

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
