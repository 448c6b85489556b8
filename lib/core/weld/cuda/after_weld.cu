// The steps that follow a weld, on the GPU.
#include "weld/cuda/engine.cuh"
#include "weld/pipeline/apply.hpp"
#include "weld/pipeline/faces.hpp"

namespace meshweld::cuda {

void run_apply_weld(const Queue& queue, const Vertices& vertices, const WeldView& weld, const VertexBuffers& out,
                    Order order) {
  Engine engine{queue};
  pipeline::apply_weld(engine, vertices, weld, out, order);
}

WeldEffects run_weld_effects(const Queue& queue, const Vertices& vertices, const WeldView& weld, double tolerance) {
  Engine engine{queue};
  return pipeline::weld_effects(engine, vertices, weld, tolerance);
}

u32 run_find_used(const Queue& queue, std::span<const View> indices, u32 vertex_count, u32* remap, u32* kept) {
  Engine engine{queue};
  return pipeline::find_used_vertices(engine, indices, vertex_count, remap, kept);
}

FaceCounts run_clean_faces(const Queue& queue, const FaceRows& faces, const FaceBuffers& out,
                           const CleanOptions& options) {
  Engine engine{queue};
  return pipeline::clean_faces(engine, faces, out, options);
}

}  // namespace meshweld::cuda
