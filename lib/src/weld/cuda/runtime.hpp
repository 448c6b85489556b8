// The CUDA runtime with errors as exceptions.
#pragma once

#include <cuda_runtime_api.h>

#include "meshweld/error.hpp"

namespace meshweld::cuda {

void check(cudaError_t status);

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
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  int outer_ = -1;
};

}  // namespace meshweld::cuda
