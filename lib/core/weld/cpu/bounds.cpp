// The tree of rules/bounds.hpp, with an array in place of a warp.
#include <array>

#include "platform/memory.hpp"
#include "platform/parallel.hpp"
#include "weld/cpu/entry.hpp"

namespace meshweld::cpu {
namespace {

template <class T>
void set_sums(Extent<T>& extent, const Vec3<double>& sums) {
  extent.x.sum = sums.x;
  extent.y.sum = sums.y;
  extent.z.sum = sums.z;
}

template <class T>
Extent<T> chunk_extent(const Points<T>& points, u64 begin, u64 end) {
  // Only the sums depend on the lanes; the extremes can be found in one run.
  Extent<T> extent;
  std::array<Vec3<double>, bounds_lanes> sums{};
  for (u64 row = begin; row < end; ++row) {
    Vec3<double>& lane = sums[(row - begin) % bounds_lanes];
    set_sums(extent, lane);
    extent.add(points[row], static_cast<u32>(row));
    lane = {extent.x.sum, extent.y.sum, extent.z.sum};
  }
  for (u32 half = bounds_lanes / 2; half != 0; half /= 2) {
    for (u32 l = 0; l < half; ++l) sums[l] += sums[l + half];
  }
  set_sums(extent, sums[0]);
  return extent;
}

template <class T>
void find_bounds(const Points<T>& points, const BoundsPlan& plan, Bounds* out) {
  const HostBuffer<Extent<T>> extents(plan.slots());
  const auto measure = [&](u64 begin, u64 end) {
    report_progress(begin, plan.slots());
    for (u64 slot = begin; slot < end; ++slot) {
      const BoundsPlan::Chunk chunk = plan.chunk(slot);
      if (chunk.number < chunk.chunks) extents[slot] = chunk_extent(points, chunk.begin, chunk.end);
    }
  };
  parallel_blocks(plan.slots(), measure, 32);
  for (u64 step = 1; plan.has_level(step); step *= bounds_fan) {
    parallel_for(plan.slots(), [&](u64 slot) { plan.fold(slot, step, extents.data(), out); });
  }
}

}  // namespace

void bounds(const View& positions, const BoundsPlan& plan, Bounds* out) {
  if (positions.type == Scalar::float32) {
    find_bounds(points_of<float>(positions), plan, out);
  } else {
    find_bounds(points_of<double>(positions), plan, out);
  }
}

}  // namespace meshweld::cpu
