// The public calls on device memory.
#include "core/arguments.hpp"
#include "core/parallel.hpp"
#include "cuda/kernels.hpp"

namespace meshweld::cuda {
namespace {

/// A kernel that touched a bad pointer would take the caller's whole context down, so look first.
void check_pointer(const void* data, u64 alignment, const std::string& name) {
  if (data == nullptr) return;
  cudaPointerAttributes attributes{};
  int device = 0;
  check(cudaPointerGetAttributes(&attributes, data));
  check(cudaGetDevice(&device));
  if (attributes.type == cudaMemoryTypeUnregistered)
    throw Error(ErrorCode::invalid_argument, name + " is not device memory");
  if (attributes.type == cudaMemoryTypeDevice && attributes.device != device) {
    throw Error(ErrorCode::invalid_argument, name + " is on another device than the current one");
  }
  if (reinterpret_cast<std::uintptr_t>(data) % alignment != 0) {
    throw Error(ErrorCode::invalid_argument, name + " is not aligned to " + std::to_string(alignment) + " bytes");
  }
}

void check_device_view(const View& view, const std::string& name) {
  if (view.count == 0) return;
  check_pointer(view.data, size_of(view.type), name);
  if (view.step() % size_of(view.type) != 0) {
    throw Error(ErrorCode::invalid_argument, name + ": the stride is not a whole number of scalars");
  }
}

}  // namespace

u64 weld_into(const Vertices& vertices, const WeldBuffers& out, Workspace& workspace, const WeldOptions& options,
              Stream stream) {
  check_weld(vertices, options);
  check_buffers(out, vertices.positions.count);
  check_device_view(vertices.positions, "positions");
  for (std::size_t a = 0; a < vertices.attributes.size(); ++a) {
    check_device_view(vertices.attributes[a].values, "attribute " + std::to_string(a));
  }
  check_pointer(vertices.labels, sizeof(u32), "labels");
  check_pointer(out.remap, sizeof(u32), "remap");
  check_pointer(out.sources, sizeof(u32), "sources");
  check_pointer(out.anchors, sizeof(u32), "anchors");

  const DefaultFloatMode mode;
  const Queue queue{workspace.pool(), stream};
  try {
    const u32 count = run_weld(queue, vertices, out, options);
    queue.wait();
    return count;
  } catch (...) {
    cudaStreamSynchronize(stream);  // The workspace is free for another stream after a failure too.
    throw;
  }
}

Bounds bounds(const View& positions, Workspace& workspace, Stream stream) {
  check_positions(positions);
  check_device_view(positions, "positions");
  const Queue queue{workspace.pool(), stream};
  const BoundsPlan plan{nullptr, 1, positions.count};
  const DeviceBuffer<Bounds> result(queue.pool, 1);
  const DeviceBuffer<std::byte> scratch(queue.pool, bounds_scratch(plan));
  find_bounds(positions, plan, result.data(), scratch.data(), stream);
  return queue.read(result.data());
}

}  // namespace meshweld::cuda
