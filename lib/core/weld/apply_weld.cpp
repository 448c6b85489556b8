// The calls of meshweld/apply.hpp on host memory.
#include "base/arguments.hpp"
#include "weld/cpu/engine.hpp"
#include "weld/pipeline/means.hpp"

namespace meshweld {

void apply_weld(const Vertices& vertices, const WeldView& weld, const VertexBuffers& out, const WeldOptions& options) {
  check_apply_weld(vertices, weld, out);
  cpu::Engine engine;
  with_threads(options.execution.threads, [&] { pipeline::apply_weld(engine, vertices, weld, out, options.order); });
}

double apply_means(const Vertices& vertices, const WeldView& weld, std::span<const Mean> kinds,
                   const VertexBuffers& out, const WeldOptions& options) {
  check_apply_means(vertices, weld, kinds, out);
  cpu::Engine engine;
  double largest_move = 0;
  with_threads(options.execution.threads,
               [&] { largest_move = pipeline::apply_means(engine, vertices, weld, kinds, out, options.order); });
  return largest_move;
}

WeldEffects weld_effects(const Vertices& vertices, const WeldView& weld, const WeldOptions& options) {
  check_weld_effects(vertices, weld, options);
  cpu::Engine engine;
  WeldEffects effects;
  with_threads(options.execution.threads,
               [&] { effects = pipeline::weld_effects(engine, vertices, weld, options.tolerance); });
  return effects;
}

u64 find_used_vertices(std::span<const View> indices, u64 vertex_count, u32* remap, u32* kept) {
  check_find_used(indices, vertex_count, remap, kept);
  cpu::Engine engine;
  return pipeline::find_used_vertices(engine, indices, static_cast<u32>(vertex_count), remap, kept);
}

}  // namespace meshweld
