#include "cuda/pool.hpp"

#include <string>

#include "cuda/runtime.hpp"

namespace meshweld::cuda {

Workspace::Pool::~Pool() {
  for (const Block& block : blocks_) cudaFree(block.address);
}

u64 Workspace::Pool::bytes() const {
  u64 total = 0;
  for (const Block& block : blocks_) total += block.bytes;
  return total;
}

void* Workspace::Pool::take(u64 bytes) {
  bytes = divide_up(bytes + 1, 256) * 256;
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
  if (address == nullptr) {
    throw Error(ErrorCode::out_of_device_memory, "the GPU has no room for " + std::to_string(bytes) + " more bytes");
  }
  blocks_.push_back({address, bytes, true});
  return address;
}

void Workspace::Pool::give_back(void* address) noexcept {
  for (Block& block : blocks_) {
    if (block.address == address) block.lent = false;
  }
}

void* Workspace::Pool::try_allocate(u64 bytes) const {
  if (limit_ != 0 && this->bytes() + bytes > limit_) return nullptr;
  void* address = nullptr;
  const cudaError_t status = cudaMalloc(&address, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status);
  return address;
}

void Workspace::Pool::free_idle() {
  std::erase_if(blocks_, [](const Block& block) { return !block.lent && cudaFree(block.address) == cudaSuccess; });
}

Workspace::Workspace(u64 limit) : pool_(std::make_unique<Pool>(limit)) {}
Workspace::Workspace(Workspace&& other) noexcept = default;
Workspace& Workspace::operator=(Workspace&& other) noexcept = default;
Workspace::~Workspace() = default;
u64 Workspace::bytes() const { return pool_->bytes(); }

}  // namespace meshweld::cuda
