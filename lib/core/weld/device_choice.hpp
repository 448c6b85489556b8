#pragma once

#include "meshweld/weld.hpp"
#include "platform/parallel.hpp"

namespace meshweld {

/// With fewer, a call to the GPU is mostly overhead.
inline constexpr u64 least_vertices_for_gpu = 200'000;

/// Whether a GPU should finish a weld of host arrays before the CPU does. The figures are rounded from the
/// measurements in docs/performance.md.
inline bool gpu_pays(u64 vertices, const WeldOptions& options, bool started) {
  if (vertices < least_vertices_for_gpu) return false;
  const double threads = thread_count();
  double cpu_ns = std::max(20 / threads, 3.3);
  if (options.tolerance != 0) cpu_ns = std::max(50 / threads, 6.0) * (options.chain ? 1.4 : 1);
  if (options.order == Order::sorted) cpu_ns += 25 / threads;
  const double gpu_ns = 0.5 + 3 / threads;  // Nearly all of it copying.
  const double start_ns = started ? 3e6 : 3.2e8;
  return static_cast<double>(vertices) * (cpu_ns - gpu_ns) > start_ns;
}

/// Whether a weld of so many vertices will want a GPU that has not been started.
bool gpu_needs_starting(u64 vertices, const WeldOptions& options);

}  // namespace meshweld
