// The CUDA runtime with errors as exceptions.
#pragma once

#include <cuda_runtime_api.h>

#include "meshweld/error.hpp"
#include "weld/cuda/driver.hpp"

namespace meshweld::cuda {

void check(cudaError_t status);
[[noreturn]] void fail_on_device(const char* reason);

/// The runtime keeps a thread's last error until someone reads it, and a launch, CUB and Thrust all read it as their
/// own. So it is dropped wherever the caller's code may just have run. A fault that has ruined the context stays.
inline void forget_stale_error() { cudaGetLastError(); }

inline int current_device() {
  int device = 0;
  check(cudaGetDevice(&device));
  return device;
}

/// Throws `no_device` unless this build holds code that the current device can run.
void check_kernels_fit();

/// Starts a device and makes it current for a scope.
class DeviceScope {
 public:
  explicit DeviceScope(int index);

 private:
  PrimaryContextScope context_;
};

}  // namespace meshweld::cuda
