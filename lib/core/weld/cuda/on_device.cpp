// The public calls on device memory that wait for their result.
#include "base/arguments.hpp"
#include "base/message.hpp"
#include "platform/parallel.hpp"
#include "weld/cuda/entry.hpp"
#include "weld/cuda/kernels.hpp"
#include "weld/cuda/pointers.hpp"

namespace meshweld::cuda {
namespace {

/// Runs `work(queue)` and waits for the stream, after a failure too, so that the workspace is free for another.
template <class Work>
auto run_and_wait(const char* name, Workspace& workspace, Stream stream, const Work& work) {
  const NvtxRange range(name);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &capture));
  if (capture != cudaStreamCaptureStatusNone) {
    throw Error(ErrorCode::invalid_argument,
                "this call waits for its stream, so a graph cannot capture it; use an _async one");
  }
  const DefaultFloatMode mode;
  const Queue queue{Pool::of(workspace), stream};
  try {
    auto result = work(queue);
    queue.wait();
    return result;
  } catch (...) {
    cudaStreamSynchronize(stream);
    throw;
  }
}

/// Runs `work(first_bad)`, and throws if it met a bad index.
void run_checking_indices(const char* name, Workspace& workspace, Stream stream, u64 limit, Callback<u64*> work) {
  const u64 bad = run_and_wait(name, workspace, stream, [&](const Queue& queue) {
    const DeviceBuffer<u64> first_bad(queue.pool, 1);
    work(first_bad.data());
    return queue.read(first_bad.data());
  });
  if (bad == ~u64{0}) return;
  fail(ErrorCode::index_out_of_range, "index {} names none of the {} vertices, or its new value does not fit its type",
       bad, limit);
}

}  // namespace

u64 weld_into(const Vertices& vertices, const WeldBuffers& out, Workspace& workspace, const WeldOptions& options,
              Stream stream) {
  PointerChecks{stream}.weld(vertices, out, options);
  ProgressScope progress(options.execution.on_progress);
  poll_progress();
  const u32 count = run_and_wait("weld_into", workspace, stream,
                                 [&](const Queue& queue) { return run_weld(queue, vertices, out, options); });
  progress.finish();
  return count;
}

void gather(const View& from, std::span<const u32> rows, void* to, std::size_t to_stride, Workspace& workspace,
            Stream stream) {
  PointerChecks{stream}.gather(from, rows, to, to_stride);
  run_checking_indices("gather", workspace, stream, from.count, [&](u64* first_bad) {
    gather_rows(from, {rows.data(), rows.size()}, to, to_stride != 0 ? to_stride : from.row_size(), first_bad, stream);
  });
}

void reindex(const View& indices, std::span<const u32> remap, void* to, Workspace& workspace, Stream stream) {
  PointerChecks{stream}.reindex(indices, remap, to);
  run_checking_indices("reindex", workspace, stream, remap.size(),
                       [&](u64* first_bad) { replace_indices(indices, remap, to, first_bad, stream); });
}

Bounds bounds(const View& positions, Workspace& workspace, Stream stream) {
  check_positions(positions);
  PointerChecks{stream}.view(positions, "positions");
  return run_and_wait("bounds", workspace, stream, [&](const Queue& queue) {
    const BoundsPlan plan{nullptr, 1, positions.count};
    const DeviceBuffer<Bounds> result(queue.pool, 1);
    const DeviceBuffer<std::byte> scratch(queue.pool, bounds_scratch(plan));
    find_bounds(positions, plan, result.data(), scratch.data(), stream);
    return queue.read(result.data());
  });
}

void apply_weld(const Vertices& vertices, const WeldView& weld, const VertexBuffers& out, const WeldOptions& options,
                Workspace& workspace, Stream stream) {
  PointerChecks{stream}.apply_weld(vertices, weld, out);
  run_and_wait("apply_weld", workspace, stream, [&](const Queue& queue) {
    run_apply_weld(queue, vertices, weld, out, options.order);
    return true;
  });
}

double apply_means(const Vertices& vertices, const WeldView& weld, std::span<const Mean> kinds,
                   const VertexBuffers& out, const WeldOptions& options, Workspace& workspace, Stream stream) {
  check_apply_means(vertices, weld, kinds, out);
  const PointerChecks checks{stream};
  checks.apply_weld(vertices, weld, out);
  checks.view(view_of(weld.remap), "remap");
  return run_and_wait("apply_means", workspace, stream, [&](const Queue& queue) {
    return run_apply_means(queue, vertices, weld, kinds, out, options.order);
  });
}

WeldEffects weld_effects(const Vertices& vertices, const WeldView& weld, const WeldOptions& options,
                         Workspace& workspace, Stream stream) {
  PointerChecks{stream}.weld_effects(vertices, weld, options);
  return run_and_wait("weld_effects", workspace, stream,
                      [&](const Queue& queue) { return run_weld_effects(queue, vertices, weld, options.tolerance); });
}

u64 find_used_vertices(std::span<const View> indices, u64 vertex_count, u32* remap, u32* kept, Workspace& workspace,
                       Stream stream) {
  PointerChecks{stream}.find_used(indices, vertex_count, remap, kept);
  return run_and_wait("find_used_vertices", workspace, stream, [&](const Queue& queue) {
    return run_find_used(queue, indices, static_cast<u32>(vertex_count), remap, kept);
  });
}

FaceCounts clean_faces_into(const FaceRows& faces, const FaceBuffers& out, Workspace& workspace,
                            const CleanOptions& options, Stream stream) {
  PointerChecks{stream}.clean_faces(faces, out, options);
  return run_and_wait("clean_faces_into", workspace, stream,
                      [&](const Queue& queue) { return run_clean_faces(queue, faces, out, options); });
}

u64 find_normals_into(const View& positions, const FaceView& faces, const NormalBuffers& out, Workspace& workspace,
                      const NormalOptions& options, Stream stream) {
  PointerChecks{stream}.find_normals(positions, faces, out, options);
  return run_and_wait("find_normals_into", workspace, stream,
                      [&](const Queue& queue) { return run_find_normals(queue, positions, faces, out, options); });
}

double search_cracks(const View& positions, const FaceView& faces, const PinchTest& pinches, Workspace& workspace,
                     Stream stream) {
  check_positions(positions);
  check_face_arrays(faces, max_vertices);
  PointerChecks{stream}.view(positions, "positions");
  PointerChecks{stream}.face_arrays(faces);
  return run_and_wait("crack_tolerance", workspace, stream,
                      [&](const Queue& queue) { return run_search_cracks(queue, positions, faces, pinches); });
}

Topology topology(const FaceView& faces, u64 vertex_count, Workspace& workspace, Stream stream) {
  check_vertex_count(vertex_count);
  check_face_arrays(faces, max_vertices);
  PointerChecks{stream}.face_arrays(faces);
  return run_and_wait("topology", workspace, stream,
                      [&](const Queue& queue) { return run_topology(queue, faces, static_cast<u32>(vertex_count)); });
}

}  // namespace meshweld::cuda
