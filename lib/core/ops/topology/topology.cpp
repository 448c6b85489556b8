#include "base/arguments.hpp"
#include "mesh/validate.hpp"
#include "ops/topology/survey.hpp"
#include "platform/call.hpp"

namespace meshweld {

Topology topology(const FaceView& faces, u64 vertex_count) {
  check_vertex_count(vertex_count);
  check_layout(faces);
  check_indices(faces.indices, vertex_count);
  return count_edges_and_parts(Adjacency(faces, vertex_count));
}

MeshTopology topology(const Mesh& mesh, const Execution& execution) {
  MeshTopology found;
  run_call(execution.threads, execution.on_progress, [&] {
    check_mesh(mesh);
    found = Survey(mesh.faces.view(), mesh.positions.view()).topology;
  });
  return found;
}

}  // namespace meshweld
