// Normals, means and topology on the GPU.
#include "weld/cuda/engine.cuh"
#include "weld/pipeline/means.hpp"
#include "weld/pipeline/normals.hpp"
#include "weld/pipeline/topology.hpp"

namespace meshweld::cuda {

u32 run_find_normals(const Queue& queue, const View& positions, const FaceView& faces, const NormalBuffers& out,
                     const NormalOptions& options) {
  Engine engine{queue};
  return pipeline::find_normals(engine, positions, faces, out, options);
}

double run_apply_means(const Queue& queue, const Vertices& vertices, const WeldView& weld, std::span<const Mean> kinds,
                       const VertexBuffers& out, Order order) {
  Engine engine{queue};
  return pipeline::apply_means(engine, vertices, weld, kinds, out, order);
}

Topology run_topology(const Queue& queue, const FaceView& faces, u32 vertex_count) {
  Engine engine{queue};
  return pipeline::find_topology(engine, faces, vertex_count);
}

}  // namespace meshweld::cuda
