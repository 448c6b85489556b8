#pragma once

#include "meshweld/weld.hpp"

namespace meshweld::internal {

/// Whether a weld of so many vertices will want a GPU that has not been started. It is exported, so that a shared
/// meshweld::io asks the one library that holds the CUDA runtime.
MESHWELD_API bool gpu_needs_starting(std::uint64_t vertices, const WeldOptions& options);

}  // namespace meshweld::internal
