#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <span>
#include <stdexcept>
#include <vector>

namespace meshweld::test {

inline void must(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// An array on the GPU.
template <class T>
class OnDevice {
 public:
  explicit OnDevice(std::size_t size) : size_(size) {
    void* block = nullptr;
    must(cudaMalloc(&block, size * sizeof(T)));
    block_.reset(block, cudaFree);
    must(cudaMemset(block, 0xA5, size * sizeof(T)));
    must(cudaDeviceSynchronize());
  }
  template <class Allocator>
  explicit OnDevice(const std::vector<T, Allocator>& values) : OnDevice(values.size()) {
    set(values);
  }

  void set(std::span<const T> values) const {
    must(cudaMemcpy(data(), values.data(), values.size_bytes(), cudaMemcpyHostToDevice));
    must(cudaDeviceSynchronize());
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(block_.get()); }
  [[nodiscard]] std::span<T> span() const { return {data(), size_}; }

  /// Waits for the device.
  [[nodiscard]] std::vector<T> get(std::size_t most = ~std::size_t{0}) const {
    std::vector<T> values(std::min(size_, most));
    must(cudaDeviceSynchronize());
    must(cudaMemcpy(values.data(), data(), values.size() * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t size_;
  std::shared_ptr<void> block_;
};

}  // namespace meshweld::test
