#include "weld/cuda/driver.hpp"

#include <cuda.h>

#include "base/message.hpp"
#include "weld/cuda/runtime.hpp"

namespace meshweld::cuda {
namespace {

/// The functions as CUDA 12.0 defined them. Each is null if there is no driver.
struct Driver {
  template <class Function>
  static Function* look_up(const char* name) noexcept {
    constexpr unsigned version = 12000;
    void* function = nullptr;
    cudaGetDriverEntryPointByVersion(name, &function, version, cudaEnableDefault, nullptr);
    return reinterpret_cast<Function*>(function);
  }

  decltype(&cuDeviceGet) get_device = look_up<decltype(cuDeviceGet)>("cuDeviceGet");
  decltype(&cuDevicePrimaryCtxRetain) retain = look_up<decltype(cuDevicePrimaryCtxRetain)>("cuDevicePrimaryCtxRetain");
  decltype(&cuDevicePrimaryCtxRelease) release =
      look_up<decltype(cuDevicePrimaryCtxRelease)>("cuDevicePrimaryCtxRelease");
  decltype(&cuCtxPushCurrent) push = look_up<decltype(cuCtxPushCurrent)>("cuCtxPushCurrent");
  decltype(&cuCtxPopCurrent) pop = look_up<decltype(cuCtxPopCurrent)>("cuCtxPopCurrent");
  decltype(&cuPointerGetAttribute) describe = look_up<decltype(cuPointerGetAttribute)>("cuPointerGetAttribute");
};

const Driver& driver() noexcept {
  static const Driver functions;
  return functions;
}

void check_driver(CUresult status) {
  if (status != CUDA_SUCCESS) fail(ErrorCode::device_failure, "CUDA failed: driver error {}", static_cast<int>(status));
}

/// Zero if the address is in no allocation.
template <class Value>
Value pointer_attribute(const void* address, CUpointer_attribute which) noexcept {
  Value value{};
  if (driver().describe == nullptr) return value;
  const CUresult status = driver().describe(&value, which, reinterpret_cast<CUdeviceptr>(address));
  return status == CUDA_SUCCESS ? value : Value{};
}

}  // namespace

std::uint64_t allocation_id(const void* address) noexcept {
  return pointer_attribute<unsigned long long>(address, CU_POINTER_ATTRIBUTE_BUFFER_ID);
}

void free_in_own_context(void* block) noexcept {
  auto* context = pointer_attribute<CUcontext>(block, CU_POINTER_ATTRIBUTE_CONTEXT);
  const bool pushed = context != nullptr && driver().push(context) == CUDA_SUCCESS;
  cudaFree(block);
  if (pushed) driver().pop(&context);
}

PrimaryContextScope::PrimaryContextScope(int index) {
  check(cudaInitDevice(index, 0, 0));  // The runtime now holds the context too, so it outlives this scope.
  CUcontext context = nullptr;
  check_driver(driver().get_device(&device_, index));
  check_driver(driver().retain(&context, device_));
  const CUresult pushed = driver().push(context);
  if (pushed != CUDA_SUCCESS) driver().release(device_);
  check_driver(pushed);
}

PrimaryContextScope::~PrimaryContextScope() {
  CUcontext context = nullptr;
  driver().pop(&context);
  driver().release(device_);
}

}  // namespace meshweld::cuda
