#pragma once

#include "weld/cuda/kernels.hpp"

namespace meshweld::bench {

/// The plain Thrust weld of packed rows of 12, 24 (doubles) or 32 bytes: copy, sort, unique, lower_bound.
u32 thrust_recipe(const cuda::Queue& queue, const void* rows, u64 count, u32 row_size, u32* remap);

}  // namespace meshweld::bench
