#include "weld/cuda/pool.hpp"

#include "base/message.hpp"
#include "weld/cuda/runtime.hpp"

namespace meshweld {
namespace {

void* allocate_on_device(std::size_t bytes) {
  void* address = nullptr;
  const cudaError_t status = cudaMalloc(&address, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  cuda::check(status);
  return address;
}

}  // namespace

namespace detail {

DevicePool::DevicePool(u64 limit)
    : DevicePool({allocate_on_device, [](void* block, std::size_t /*bytes*/) { cuda::free_in_own_context(block); }},
                 limit) {
  owns_memory_ = true;
}

DevicePool::DevicePool(cuda::Allocator allocator, u64 limit) : allocator_(std::move(allocator)), limit_(limit) {
  if (!allocator_.allocate) throw Error(ErrorCode::invalid_argument, "the allocator has no allocate function");
}

DevicePool::~DevicePool() {
  forget_lost_blocks();
  for (const Block& block : blocks_) release(block);
}

DevicePool& DevicePool::of(cuda::Workspace& workspace) {
  if (!workspace.pool_) throw Error(ErrorCode::invalid_argument, "the workspace has been moved from");
  DevicePool& pool = *workspace.pool_;
  pool.forget_lost_blocks();
  const int device = cuda::current_device();
  if (!pool.blocks_.empty() && pool.device_ != device) {
    throw Error(ErrorCode::invalid_argument, "the workspace holds memory of another device than the current one");
  }
  pool.device_ = device;
  return pool;
}

u64 DevicePool::bytes() const {
  u64 total = 0;
  for (const Block& block : blocks_) total += block.bytes;
  return total;
}

void* DevicePool::take(u64 bytes) {
  bytes = cuda::aligned_size(bytes + 1);
  Block* best = nullptr;
  for (Block& block : blocks_) {
    if (!block.lent && block.bytes >= bytes && (best == nullptr || block.bytes < best->bytes)) best = &block;
  }
  if (best != nullptr) {
    best->lent = true;
    return best->address;
  }
  blocks_.reserve(blocks_.size() + 1);
  void* address = try_allocate(bytes);
  if (address == nullptr) {
    free_idle();
    address = try_allocate(bytes);
  }
  if (address == nullptr) fail(ErrorCode::out_of_device_memory, "the GPU has no room for {} more bytes", bytes);
  if (reinterpret_cast<std::uintptr_t>(address) % cuda::device_alignment != 0) {
    release({address, bytes, false});
    throw Error(ErrorCode::invalid_argument, "the allocator gave memory that is not aligned to 256 bytes");
  }
  blocks_.push_back({address, bytes, true, owns_memory_ ? cuda::allocation_id(address) : 0});
  return address;
}

void DevicePool::give_back(void* address) noexcept {
  for (Block& block : blocks_) {
    if (block.address == address) block.lent = false;
  }
}

void* DevicePool::try_allocate(u64 bytes) const {
  if (limit_ != 0 && this->bytes() + bytes > limit_) return nullptr;
  void* address = allocator_.allocate(bytes);
  cuda::forget_stale_error();  // The caller's allocator may have left one.
  return address;
}

/// Resetting a device frees its memory, whose addresses may be someone else's by now.
void DevicePool::forget_lost_blocks() noexcept {
  if (owns_memory_)
    std::erase_if(blocks_, [](const Block& block) { return cuda::allocation_id(block.address) != block.id; });
}

void DevicePool::release(const Block& block) const {
  if (allocator_.release) allocator_.release(block.address, block.bytes);
}

void DevicePool::free_idle() {
  if (!allocator_.release) return;
  cuda::check(cudaStreamSynchronize(stream));  // Kernels may still use an idle block.
  std::erase_if(blocks_, [&](const Block& block) {
    if (!block.lent) release(block);
    return !block.lent;
  });
}

}  // namespace detail

namespace cuda {

Workspace::Workspace(u64 limit) : pool_(std::make_unique<Pool>(limit)) {}
Workspace::Workspace(Allocator allocator, u64 limit) : pool_(std::make_unique<Pool>(std::move(allocator), limit)) {}
Workspace::Workspace(Workspace&& other) noexcept = default;
Workspace& Workspace::operator=(Workspace&& other) noexcept = default;
Workspace::~Workspace() = default;
u64 Workspace::bytes() const { return pool_ ? pool_->bytes() : 0; }

}  // namespace cuda
}  // namespace meshweld
