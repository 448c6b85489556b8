#pragma once

#include "meshweld/weld.hpp"
#include "platform/parallel.hpp"

namespace meshweld {

/// Whether a GPU should finish a weld of host arrays before the CPU does. The figures are rounded from the
/// measurements in docs/performance.md.
inline bool gpu_pays(u64 vertices, const WeldOptions& options, bool started) {
  if (vertices < 200'000) return false;
  const double threads = thread_count();
  double cpu_ns = std::max(22 / threads, 3.3) + (options.order == Order::sorted ? 25 / threads : 0);
  if (options.tolerance != 0) cpu_ns += options.chain ? 500 / threads : std::min(50.0, 230 / threads);
  const double gpu_ns = 0.5 + 3 / threads;  // Nearly all of it copying.
  const double start_ns = started ? 3e6 : 3.2e8;
  return static_cast<double>(vertices) * (cpu_ns - gpu_ns) > start_ns;
}

}  // namespace meshweld
