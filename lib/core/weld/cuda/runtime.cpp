#include "weld/cuda/runtime.hpp"

#include <atomic>
#include <string>

#include "base/message.hpp"
#include "weld/cuda/entry.hpp"

namespace meshweld {
namespace {

std::atomic<u64> started_devices = 0;

u64 device_bit(int index) { return index >= 0 && index < 64 ? u64{1} << index : 0; }

[[noreturn]] void refuse(const std::string& reason) { fail(ErrorCode::no_device, "no usable CUDA GPU: {}", reason); }

int existing_device(int index) {
  int devices = 0;
  cuda::check(cudaGetDeviceCount(&devices));
  if (index < 0 || index >= devices) refuse(message("there is no device {}; this machine has {}", index, devices));
  return index;
}

}  // namespace

void cuda::fail_on_device(const char* reason) { fail(ErrorCode::device_failure, "CUDA failed: {}", reason); }

void cuda::check(cudaError_t status) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Leaves no stale error for the caller's next check.
  const char* text = cudaGetErrorString(status);
  switch (status) {
    case cudaErrorMemoryAllocation: throw Error(ErrorCode::out_of_device_memory, "the GPU is out of memory");
    case cudaErrorInsufficientDriver:
      refuse(message("the NVIDIA driver is missing, or too old for CUDA {}", CUDART_VERSION / 1000));
    case cudaErrorNoKernelImageForDevice: refuse("this build has no code for it; set CMAKE_CUDA_ARCHITECTURES");
    case cudaErrorNoDevice:
    case cudaErrorStubLibrary:
    case cudaErrorDevicesUnavailable:
    case cudaErrorInitializationError:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorUnsupportedPtxVersion: refuse(text);
    default: fail_on_device(text);
  }
}

cuda::DeviceScope::DeviceScope(int index) : context_(existing_device(index)) {
  if (!started(index)) check_kernels_fit();
  started_devices |= device_bit(index);
}

bool cuda::started(int index) { return (started_devices & device_bit(index)) != 0; }

std::string start_cuda(int index) {
  const cuda::DeviceScope scope(index);
  cudaDeviceProp properties{};
  cuda::check(cudaGetDeviceProperties(&properties, index));
  return properties.name;
}

}  // namespace meshweld
