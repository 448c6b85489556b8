#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "meshweld/bounds.hpp"
#include "meshweld/weld.hpp"

struct CUstream_st;

// For data that is already on a GPU. Every data pointer here is a device pointer, aligned to its scalar, and calls run
// on the current CUDA device. A build without CUDA throws `no_device`.
namespace meshweld::cuda {

/// The same type as `cudaStream_t`.
using Stream = CUstream_st*;

/// Device memory that calls reuse, so that only the first allocates. It serves one call at a time, on one device.
class MESHWELD_API Workspace {
 public:
  /// Holds `limit` bytes at most; 0 means what is free.
  explicit Workspace(std::uint64_t limit = 0);
  Workspace(Workspace&& other) noexcept;
  Workspace& operator=(Workspace&& other) noexcept;
  ~Workspace();

  /// How much device memory it holds now.
  [[nodiscard]] std::uint64_t bytes() const;

  class Pool;
  /// For the library's own use.
  Pool& pool() { return *pool_; }

 private:
  std::unique_ptr<Pool> pool_;
};

/// `weld_into` on device memory; `options.execution` is not used. Works on `stream` and waits for it.
MESHWELD_API std::uint64_t weld_into(const Vertices& vertices, const WeldBuffers& out, Workspace& workspace,
                                     const WeldOptions& options = {}, Stream stream = nullptr);

/// `bounds` on device memory. Works on `stream` and waits for it.
MESHWELD_API Bounds bounds(const View& positions, Workspace& workspace, Stream stream = nullptr);

}  // namespace meshweld::cuda
