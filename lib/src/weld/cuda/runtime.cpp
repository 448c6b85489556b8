#include "weld/cuda/runtime.hpp"

#include <atomic>
#include <string>

#include "weld/cuda/entry.hpp"

namespace meshweld {
namespace {

std::atomic<u64> started_devices = 0;

u64 device_bit(int index) { return index >= 0 && index < 64 ? u64{1} << index : 0; }

[[noreturn]] void refuse(const std::string& reason) {
  throw Error(ErrorCode::no_device, "no usable CUDA GPU: " + reason);
}

}  // namespace

void cuda::check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Leaves no stale error for the caller's next check.
  const std::string text = cudaGetErrorString(status);
  switch (status) {
    case cudaErrorMemoryAllocation: throw Error(ErrorCode::out_of_device_memory, "the GPU is out of memory");
    case cudaErrorInsufficientDriver:
      refuse("the NVIDIA driver is missing, or too old for CUDA " + std::to_string(CUDART_VERSION / 1000));
    case cudaErrorNoKernelImageForDevice: refuse("this build has no code for it; set CMAKE_CUDA_ARCHITECTURES");
    case cudaErrorNoDevice:
    case cudaErrorStubLibrary:
    case cudaErrorDevicesUnavailable:
    case cudaErrorInitializationError:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorUnsupportedPtxVersion: refuse(text);
    default: throw Error(ErrorCode::device_failure, "CUDA failed: " + text);
  }
}

cuda::DeviceScope::DeviceScope(int index) {
  int devices = 0;
  check(cudaGetDeviceCount(&devices));
  if (index < 0 || index >= devices) {
    refuse("there is no device " + std::to_string(index) + "; this machine has " + std::to_string(devices));
  }
  const int current = current_device();
  check(cudaSetDevice(index));
  try {
    if (!started(index)) check_kernels_fit();
  } catch (const Error&) {
    if (current != index) cudaSetDevice(current);
    throw;
  }
  started_devices |= device_bit(index);
  if (current != index) outer_ = current;
}

cuda::DeviceScope::~DeviceScope() {
  if (outer_ >= 0) cudaSetDevice(outer_);
}

bool cuda::started(int index) { return (started_devices & device_bit(index)) != 0; }

std::string start_cuda(int index) {
  const cuda::DeviceScope scope(index);
  cudaDeviceProp properties{};
  cuda::check(cudaGetDeviceProperties(&properties, index));
  return properties.name;
}

}  // namespace meshweld
