#pragma once

#include "core/parallel.hpp"
#include "meshweld/weld.hpp"

namespace meshweld {

/// Whether a GPU should finish a weld of host arrays before the CPU does. The figures are rounded from the
/// measurements in docs/performance.md.
inline bool gpu_pays(u64 vertices, const WeldOptions& options, bool started) {
  if (vertices < 200'000) return false;
  double cpu_ns = options.order == Order::sorted ? 45 : 20;
  if (options.tolerance != 0) cpu_ns = options.chain || options.order == Order::sorted ? 250 : 50;
  const double threads = thread_count();
  const double copy_ns = 0.5 + 4 / threads;
  const double start_ns = started ? 3e6 : 6e8;
  return static_cast<double>(vertices) * (cpu_ns / threads - copy_ns) > start_ns;
}

}  // namespace meshweld
