// The tree of rules/bounds.hpp: a warp for each chunk, then a thread for each fold.
#include "weld/cuda/kernels.hpp"
#include "weld/cuda/launch.cuh"

namespace meshweld::cuda {
namespace {

template <class T>
__device__ Extent<T> from_lane_above(const Extent<T>& own, u32 distance) {
  const auto axis = [distance](const typename Extent<T>::Axis& a) {
    const auto shift = [distance](auto value) { return __shfl_down_sync(whole_warp, value, distance); };
    return typename Extent<T>::Axis{shift(a.min), shift(a.max), shift(a.min_index), shift(a.max_index), shift(a.sum)};
  };
  return {axis(own.x), axis(own.y), axis(own.z), __shfl_down_sync(whole_warp, own.count, distance)};
}

template <class T, u32 dimensions>
__global__ void __launch_bounds__(block_threads) measure_chunks(Points<T> points, BoundsPlan plan, Extent<T>* extents) {
  const u64 slot = thread_number() / bounds_lanes;
  if (slot >= plan.slots()) return;
  const BoundsPlan::Chunk chunk = plan.chunk(slot);
  if (chunk.number >= chunk.chunks) return;

  points.dimensions = dimensions;
  constexpr u32 in_flight = 8;
  Extent<T> extent;
  u64 row = chunk.begin + threadIdx.x % bounds_lanes;
  for (; row + (in_flight - 1) * bounds_lanes < chunk.end; row += in_flight * bounds_lanes) {
    Vec3<T> loaded[in_flight];
#pragma unroll
    for (u32 k = 0; k < in_flight; ++k) loaded[k] = points[row + k * bounds_lanes];
#pragma unroll
    for (u32 k = 0; k < in_flight; ++k) extent.add(loaded[k], static_cast<u32>(row) + k * bounds_lanes);
  }
  for (; row < chunk.end; row += bounds_lanes) extent.add(points[row], static_cast<u32>(row));

  for (u32 half = bounds_lanes / 2; half != 0; half /= 2) extent.merge(from_lane_above(extent, half));
  if (threadIdx.x % bounds_lanes == 0) extents[slot] = extent;
}

template <class T>
__global__ void fold_chunks(BoundsPlan plan, u64 step, Extent<T>* extents, Bounds* out) {
  if (thread_number() < plan.slots()) plan.fold(thread_number(), step, extents, out);
}

template <class T>
void find_bounds(const Points<T>& points, const BoundsPlan& plan, Bounds* out, void* scratch, cudaStream_t stream) {
  auto* extents = static_cast<Extent<T>*>(scratch);
  launch(points.dimensions == 3 ? measure_chunks<T, 3> : measure_chunks<T, 2>, plan.slots() * bounds_lanes, stream,
         points, plan, extents);
  for (u64 step = 1; plan.has_level(step); step *= bounds_fan) {
    launch(fold_chunks<T>, plan.slots(), stream, plan, step, extents, out);
  }
}

}  // namespace

void find_bounds(const View& positions, const BoundsPlan& plan, Bounds* out, void* scratch, cudaStream_t stream) {
  if (positions.type == Scalar::float32) {
    find_bounds(points_of<float>(positions), plan, out, scratch, stream);
  } else {
    find_bounds(points_of<double>(positions), plan, out, scratch, stream);
  }
}

}  // namespace meshweld::cuda
