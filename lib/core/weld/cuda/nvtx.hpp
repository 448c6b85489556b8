#pragma once

#include <nvtx3/nvtx3.hpp>

namespace meshweld::cuda {

struct NvtxDomain {
  static constexpr const char* name = "meshweld";
};

/// Names a scope on a profiler's timeline. Without a profiler it costs a few nanoseconds.
using NvtxRange = nvtx3::scoped_range_in<NvtxDomain>;

}  // namespace meshweld::cuda
