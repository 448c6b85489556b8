// Device memory for the CUDA examples.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <vector>

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
std::shared_ptr<T> allocate(std::size_t count) {
  T* data = nullptr;
  check(cudaMalloc(&data, count * sizeof(T)));
  return {data, cudaFree};
}

template <class T>
std::vector<T> download(const T* data, std::size_t count) {
  std::vector<T> copy(count);
  check(cudaMemcpy(copy.data(), data, count * sizeof(T), cudaMemcpyDeviceToHost));
  return copy;
}
