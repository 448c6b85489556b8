// Windows gives large pages only to programs with a privilege, and cannot move a page.
#include <windows.h>

#include <new>

#include "platform/system/pages.hpp"

namespace meshweld {

char* map_pages(std::size_t bytes) {
  void* block = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (block == nullptr) throw std::bad_alloc();
  return static_cast<char*>(block);
}

void unmap_pages(void* block, std::size_t /*bytes*/) noexcept { VirtualFree(block, 0, MEM_RELEASE); }

void prefer_pages(void* /*block*/, std::size_t /*bytes*/, PageSize /*size*/) noexcept {}

bool move_huge_page(void* /*from*/, void* /*to*/) noexcept { return false; }

}  // namespace meshweld
