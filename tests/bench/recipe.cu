#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/sort.h>
#include <thrust/unique.h>

#include "bench/recipe.hpp"
#include "weld/cuda/thrust_policy.cuh"

namespace meshweld::bench {
namespace {

template <class T, int size>
struct Row {
  T values[size];

  MW_HD bool operator<(const Row& other) const {
    for (int c = 0; c + 1 < size; ++c) {
      if (values[c] != other.values[c]) return values[c] < other.values[c];
    }
    return values[size - 1] < other.values[size - 1];
  }

  MW_HD bool operator==(const Row& other) const { return !(*this < other) && !(other < *this); }
};

template <class Vertex>
u32 recipe(const cuda::Queue& queue, const void* rows, u64 count, u32* remap) {
  const auto* input = static_cast<const Vertex*>(rows);
  const cuda::DeviceBuffer<Vertex> buffer(queue.pool, count);
  Vertex* vertices = buffer.data();
  return cuda::with_thrust(queue, [&](const auto& on_gpu) {
    thrust::copy(on_gpu, input, input + count, vertices);
    thrust::sort(on_gpu, vertices, vertices + count);
    Vertex* end = thrust::unique(on_gpu, vertices, vertices + count);
    thrust::lower_bound(on_gpu, vertices, end, input, input + count, remap);
    queue.wait();
    return static_cast<u32>(end - vertices);
  });
}

}  // namespace

u32 thrust_recipe(const cuda::Queue& queue, const void* rows, u64 count, u32 row_size, u32* remap) {
  if (row_size == 24) return recipe<Row<double, 3>>(queue, rows, count, remap);
  if (row_size == 32) return recipe<Row<float, 8>>(queue, rows, count, remap);
  return recipe<Row<float, 3>>(queue, rows, count, remap);
}

}  // namespace meshweld::bench
