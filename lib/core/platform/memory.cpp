// Large blocks come straight from the kernel: they arrive zeroed, and on huge pages they fault 512 times less often.
#include "platform/memory.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

#include "meshweld/array.hpp"
#include "platform/memory_ceiling.hpp"
#include "platform/parallel.hpp"
#include "platform/system/pages.hpp"

namespace meshweld {
namespace {

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define MESHWELD_CLANG_ASAN
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(MESHWELD_CLANG_ASAN)
constexpr std::size_t mapped_from = std::size_t{1} << 30;  // The sanitizer guards only what `new` returns.
#else
constexpr std::size_t mapped_from = huge_page;
#endif
constexpr std::align_val_t alignment{16};

thread_local PageReuse* page_reuse = nullptr;

}  // namespace

PageReuse::PageReuse() : outer_(page_reuse) {
  if (outer_ == nullptr) page_reuse = this;
}

PageReuse::~PageReuse() {
  page_reuse = outer_;
  for (const std::span<char> block : std::span(kept_).first(count_)) unmap_pages(block.data(), block.size());
}

bool PageReuse::keep(char* block, std::size_t bytes) noexcept {
  if (!pages_can_move || count_ == most_blocks) return false;
  kept_[count_++] = {block, bytes};
  return true;
}

std::size_t PageReuse::move_pages_to(char* block, std::size_t bytes) noexcept {
  std::size_t moved = 0;
  while (moved < bytes && count_ != 0) {
    // One huge page at a time, because a block may consist of several mappings, and a move takes only one.
    std::span<char>& last = kept_[count_ - 1];
    if (!move_huge_page(last.data(), block + moved)) break;
    moved += huge_page;
    last = last.subspan(huge_page);
    if (last.empty()) --count_;
  }
  return moved;
}

void* allocate_bytes(std::size_t bytes, Fill fill) {
  if (bytes < mapped_from) {
    void* block = ::operator new(bytes, alignment);
    return fill == Fill::zero ? std::memset(block, 0, bytes) : block;
  }
  if (bytes > std::numeric_limits<std::size_t>::max() / 2) throw std::bad_alloc();
  const std::size_t size = whole_pages(bytes);
  MemoryCeiling* ceiling = thread_state().call.ceiling;
  if (ceiling != nullptr && fill != Fill::sparse) ceiling->admit(size);
  char* block = map_pages(size);
  prefer_pages(block, size, fill == Fill::sparse ? PageSize::small : PageSize::huge);
  if (page_reuse != nullptr && fill != Fill::sparse) {
    const std::size_t used_before = page_reuse->move_pages_to(block, size);
    if (fill == Fill::zero) std::memset(block, 0, used_before);
  }
  return block;
}

void fault_in(void* memory, std::size_t bytes) {
  parallel_blocks(
      bytes, [=](u64 begin, u64 /*end*/) { static_cast<std::byte*>(memory)[begin] = {}; }, huge_page);
}

void reserve_on_huge_pages(std::string& bytes, std::size_t size) {
  if (size <= bytes.capacity() || size < huge_page) return;
  std::string larger;
  larger.reserve(std::max(whole_pages(size + 1), 2 * bytes.capacity()));
  const std::size_t lead = bytes_to_huge_page(larger.data());
  prefer_pages(larger.data() + lead, (larger.capacity() - lead) / huge_page * huge_page, PageSize::huge);
  larger += bytes;
  bytes = std::move(larger);
}

void ReleaseBytes::operator()(void* block) const noexcept { detail::deallocate(block, bytes); }

void* detail::allocate(std::size_t bytes) { return allocate_bytes(bytes, Fill::none); }

void detail::deallocate(void* block, std::size_t bytes) noexcept {
  if (bytes < mapped_from) {
    ::operator delete(block, alignment);
  } else if (page_reuse == nullptr || !page_reuse->keep(static_cast<char*>(block), whole_pages(bytes))) {
    unmap_pages(block, whole_pages(bytes));
  }
}

}  // namespace meshweld
