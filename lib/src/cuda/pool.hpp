#pragma once

#include <memory>
#include <vector>

#include "meshweld/cuda.hpp"
#include "rules/portable.hpp"

namespace meshweld::cuda {

/// Keeps the blocks that it has allocated and lends them again. A block may be lent again while kernels still use it,
/// because all work of a call is on one stream, and a call waits for that stream before it returns.
class Workspace::Pool {
 public:
  explicit Pool(u64 limit) : limit_(limit) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  void* take(u64 bytes);
  void give_back(void* address) noexcept;
  [[nodiscard]] u64 bytes() const;

 private:
  struct Block {
    void* address;
    u64 bytes;
    bool lent;
  };

  void* try_allocate(u64 bytes) const;
  void free_idle();

  u64 limit_;
  std::vector<Block> blocks_;
};

using Pool = Workspace::Pool;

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
