// What the .cu files offer to plain C++. Every pointer is a device pointer, and arguments have been checked.
#pragma once

#include "base/marks.hpp"
#include "platform/progress.hpp"
#include "rules/bounds.hpp"
#include "weld/crack_search.hpp"
#include "weld/cuda/nvtx.hpp"
#include "weld/cuda/pool.hpp"
#include "weld/cuda/runtime.hpp"

namespace meshweld::cuda {

/// Where a call takes its memory and queues its work.
struct Queue {
  Pool& pool;
  cudaStream_t stream;

  Queue(Pool& memory, cudaStream_t on) : pool(memory), stream(on) {
    pool.stream = on;
    forget_stale_error();
  }

  void wait() const {
    check(cudaStreamSynchronize(stream));
    poll_progress();
    forget_stale_error();  // The caller's handler may have left one.
  }

  /// Waits for the stream.
  template <class T>
  T read(const T* value) const {
    T copy{};
    check(cudaMemcpyAsync(&copy, value, sizeof copy, cudaMemcpyDeviceToHost, stream));
    wait();
    return copy;
  }
};

/// The whole pipeline. It waits for the stream between stages, but not after the last.
u32 run_weld(const Queue& queue, const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options);

// These too wait between their steps.
void run_apply_weld(const Queue& queue, const Vertices& vertices, const WeldView& weld, const VertexBuffers& out,
                    Order order);
WeldEffects run_weld_effects(const Queue& queue, const Vertices& vertices, const WeldView& weld, double tolerance);
u32 run_find_used(const Queue& queue, std::span<const View> indices, u32 vertex_count, u32* remap, u32* kept);
FaceCounts run_clean_faces(const Queue& queue, const FaceRows& faces, const FaceBuffers& out,
                           const CleanOptions& options);
u32 run_find_normals(const Queue& queue, const View& positions, const FaceView& faces, const NormalBuffers& out,
                     const NormalOptions& options);
double run_apply_means(const Queue& queue, const Vertices& vertices, const WeldView& weld, std::span<const Mean> kinds,
                       const VertexBuffers& out, Order order);
double run_search_cracks(const Queue& queue, const View& positions, const FaceView& faces, const PinchTest& pinches);
Topology run_topology(const Queue& queue, const FaceView& faces, u32 vertex_count);

// The calls below that take a plain stream never allocate or wait.

/// The first `*count` of `rows`, or all of them if `count` is null.
struct RowList {
  const u32* rows;
  u64 capacity;
  const u32* count = nullptr;
};

/// `first_bad`, if set, gets the place of the first index that is out of range, or all ones.
void gather_rows(const View& from, const RowList& rows, void* to, u64 to_step, u64* first_bad, cudaStream_t stream);
void replace_indices(const View& indices, std::span<const u32> remap, void* to, u64* first_bad, cudaStream_t stream);

void store_stream(const meshweld::Stream& value, meshweld::Stream* place, cudaStream_t stream);

u64 count_marks_scratch(u64 items);
/// Fills in `before` from the bits, and stores the number of marks.
void count_marks(Marks marks, u64 items, u32* total, void* scratch, cudaStream_t stream);

u64 hash_weld_scratch(u64 count);
template <class T>
void hash_weld(const Key<T>& key, u32 count, u32* remap, u32* sources, u32* found, void* scratch, cudaStream_t stream);

template <class T>
u32 sorted_weld(const Queue& queue, const Key<T>& key, u32 count, u32* remap, u32* sources);

inline u64 bounds_scratch(const BoundsPlan& plan) { return plan.slots() * sizeof(Extent<double>); }
void find_bounds(const View& positions, const BoundsPlan& plan, Bounds* out, void* scratch, cudaStream_t stream);

/// `hash_weld` with memory from the pool. Waits for the count.
template <class T>
u32 hash_weld(const Queue& queue, const Key<T>& key, u32 count, u32* remap, u32* sources) {
  const DeviceBuffer<std::byte> scratch(queue.pool, device_alignment + hash_weld_scratch(count));
  auto* found = reinterpret_cast<u32*>(scratch.data());
  hash_weld(key, count, remap, sources, found, scratch.data() + device_alignment, queue.stream);
  return queue.read(found);
}

}  // namespace meshweld::cuda
