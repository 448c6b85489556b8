#pragma once

#include <memory>
#include <vector>

#include "meshweld/cuda.hpp"
#include "platform/portable.hpp"

namespace meshweld::detail {

/// Keeps the blocks that it has allocated and lends them again. A block may be lent again while kernels still use it,
/// because all work of a call is on one stream, and a call waits for that stream before it returns.
class DevicePool {
 public:
  explicit DevicePool(u64 limit);
  DevicePool(cuda::Allocator allocator, u64 limit);
  DevicePool(const DevicePool&) = delete;
  DevicePool& operator=(const DevicePool&) = delete;
  ~DevicePool();

  /// For a call on the current device.
  static DevicePool& of(cuda::Workspace& workspace);

  void* take(u64 bytes);
  void give_back(void* address) noexcept;
  [[nodiscard]] u64 bytes() const;

  cuda::Stream stream = nullptr;  ///< Of the call that it serves.

 private:
  struct Block {
    void* address;
    u64 bytes;
    bool lent;
    u64 id = 0;  ///< From `allocation_id`.
  };

  [[nodiscard]] void* try_allocate(u64 bytes) const;
  void release(const Block& block) const;
  void free_idle();
  void forget_lost_blocks() noexcept;

  cuda::Allocator allocator_;
  u64 limit_;
  bool owns_memory_ = false;  ///< It comes from `cudaMalloc`, and not from the caller's allocator.
  int device_ = -1;
  std::vector<Block> blocks_;
};

}  // namespace meshweld::detail

namespace meshweld::cuda {

using Pool = detail::DevicePool;

/// What `cudaMalloc` gives, and CUB needs.
inline constexpr u64 device_alignment = 256;
constexpr u64 aligned_size(u64 bytes) { return divide_up(bytes, device_alignment) * device_alignment; }

/// A loan from a pool. A default one has null data.
template <class T>
class DeviceBuffer {
 public:
  DeviceBuffer() = default;
  DeviceBuffer(Pool& pool, u64 count) : block_(pool.take(count * sizeof(T)), GiveBack{&pool}) {}
  [[nodiscard]] T* data() const { return static_cast<T*>(block_.get()); }

 private:
  struct GiveBack {
    Pool* pool;
    void operator()(void* address) const noexcept { pool->give_back(address); }
  };
  std::unique_ptr<void, GiveBack> block_{nullptr, GiveBack{nullptr}};
};

}  // namespace meshweld::cuda
