// What the CUDA runtime cannot say or do, from the driver. The runtime looks its functions up, so none is linked.
#pragma once

#include <cstdint>

namespace meshweld::cuda {

/// A number that no other allocation of this process has had, or 0 if the address is in none. When it changes, memory
/// that was kept from an earlier call has gone, as it does in `cudaDeviceReset`.
std::uint64_t allocation_id(const void* address) noexcept;

/// Frees a block from `cudaMalloc` in the context that it came from, whichever is current.
void free_in_own_context(void* block) noexcept;

/// Makes a device's primary context current for a scope, and then restores the thread's own, or its having none.
/// `cudaSetDevice` cannot do that: going back to a device starts a context on it.
class PrimaryContextScope {
 public:
  explicit PrimaryContextScope(int index);
  PrimaryContextScope(const PrimaryContextScope&) = delete;
  PrimaryContextScope& operator=(const PrimaryContextScope&) = delete;
  ~PrimaryContextScope();

 private:
  int device_ = 0;
};

}  // namespace meshweld::cuda
