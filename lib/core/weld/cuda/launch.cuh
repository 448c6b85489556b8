#pragma once

#include "platform/portable.hpp"
#include "weld/cuda/runtime.hpp"

namespace meshweld::cuda {

inline constexpr u32 block_threads = gpu_block_threads;
inline constexpr u32 warp_threads = 32;
inline constexpr u32 whole_warp = 0xFFFFFFFFU;

__device__ inline u64 thread_number() { return u64{blockIdx.x} * block_threads + threadIdx.x; }

template <class... Parameters, class... Arguments>
void launch_blocks(void (*kernel)(Parameters...), u64 blocks, u32 threads_in_a_block, cudaStream_t stream,
                   const Arguments&... arguments) {
  if (blocks == 0) return;
  forget_stale_error();
  kernel<<<static_cast<unsigned>(blocks), threads_in_a_block, 0, stream>>>(arguments...);
  check(cudaGetLastError());
}

/// Runs a kernel on at least `threads` threads, in whole blocks.
template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), u64 threads, cudaStream_t stream, const Arguments&... arguments) {
  launch_blocks(kernel, divide_up(threads, block_threads), block_threads, stream, arguments...);
}

template <class F>
__global__ void __launch_bounds__(block_threads) for_each_kernel(u64 count, F f) {
  if (thread_number() < count) f(static_cast<u32>(thread_number()));
}

template <class F>
void for_each(u64 count, cudaStream_t stream, const F& f) {
  launch(for_each_kernel<F>, count, stream, count, f);
}

}  // namespace meshweld::cuda
