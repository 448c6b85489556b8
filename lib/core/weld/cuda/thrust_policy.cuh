#pragma once

#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include "weld/cuda/kernels.hpp"

namespace meshweld::cuda {

struct PoolAllocator {
  using value_type = char;
  Pool* pool;
  char* allocate(std::ptrdiff_t bytes) const { return static_cast<char*>(pool->take(bytes)); }
  void deallocate(char* block, std::size_t /*bytes*/) const { pool->give_back(block); }
};

/// Calls `work` with a Thrust policy for the queue, and turns Thrust's errors into ours.
template <class Work>
auto with_thrust(const Queue& queue, Work work) {
  PoolAllocator allocator{&queue.pool};
  try {
    return work(thrust::cuda::par_nosync(allocator).on(queue.stream));
  } catch (const thrust::system_error& error) {
    fail_on_device(error.what());
  }
}

}  // namespace meshweld::cuda
