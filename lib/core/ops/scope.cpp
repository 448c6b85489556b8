#include "ops/scope.hpp"

#include "mesh/adjacency.hpp"
#include "mesh/parts.hpp"

namespace meshweld {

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

}  // namespace meshweld
