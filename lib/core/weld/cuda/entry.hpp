// The GPU engine, as the rest of the library sees it. Arguments have been checked.
#pragma once

#include "meshweld/cuda.hpp"
#include "rules/bounds.hpp"
#include "weld/crack_search.hpp"

namespace meshweld::cuda {

/// Whether `start_cuda(index)` has succeeded in this process.
bool started(int index);

u32 weld_from_host(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options);
u32 normals_from_host(const View& positions, const FaceView& faces, const NormalBuffers& out,
                      const NormalOptions& options);
double cracks_from_host(const View& positions, const FaceView& faces, const PinchTest& pinches,
                        const Execution& execution);
void bounds_from_host(const View& positions, const BoundsPlan& plan, const Execution& execution, Bounds* out);

/// Takes device memory, and waits for the stream.
void count_from_one(u32* indices, u64 count, Stream stream);

}  // namespace meshweld::cuda
