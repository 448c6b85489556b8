#include "weld/head_start.hpp"

#include "weld/cuda/entry.hpp"
#include "weld/device_choice.hpp"

namespace meshweld::internal {

bool gpu_needs_starting(std::uint64_t vertices, const WeldOptions& options) {
  const Execution& execution = options.execution;
  if (execution.device == Device::cpu || cuda::started(execution.cuda_index)) return false;
  return execution.device == Device::cuda || gpu_pays(vertices, options, false);
}

}  // namespace meshweld::internal
