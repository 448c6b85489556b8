#include <sys/mman.h>

#include <new>

#include "platform/system/pages.hpp"

namespace meshweld {

char* map_pages(std::size_t bytes) {
  // A huge page has to be aligned to its size, so this maps one more and trims both ends.
  void* mapped = mmap(nullptr, bytes + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const std::size_t lead = bytes_to_huge_page(mapped);
  char* block = static_cast<char*>(mapped) + lead;
  if (lead != 0) munmap(mapped, lead);
  munmap(block + bytes, huge_page - lead);
  return block;
}

void unmap_pages(void* block, std::size_t bytes) noexcept { munmap(block, bytes); }

#ifdef __linux__

void prefer_pages(void* block, std::size_t bytes, PageSize size) noexcept {
  madvise(block, bytes, size == PageSize::huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

bool move_huge_page(void* from, void* to) noexcept {
  return mremap(from, huge_page, huge_page, MREMAP_MAYMOVE | MREMAP_FIXED, to) != MAP_FAILED;
}

#else

void prefer_pages(void* /*block*/, std::size_t /*bytes*/, PageSize /*size*/) noexcept {}

bool move_huge_page(void* /*from*/, void* /*to*/) noexcept { return false; }

#endif

}  // namespace meshweld
