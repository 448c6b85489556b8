// Memory straight from the operating system. A build has pages_posix.cpp or pages_windows.cpp.
#pragma once

#include <cstddef>
#include <cstdint>

namespace meshweld {

inline constexpr std::size_t huge_page = std::size_t{2} << 20;

inline std::size_t whole_pages(std::size_t bytes) { return (bytes + huge_page - 1) / huge_page * huge_page; }

/// How far it is to the first start of a huge page at or after an address.
inline std::size_t bytes_to_huge_page(const void* place) {
  const auto address = reinterpret_cast<std::uintptr_t>(place);
  return whole_pages(address) - address;
}

/// Zeros, which take memory only once they are touched. `bytes` is a multiple of `huge_page`. Throws `std::bad_alloc`.
char* map_pages(std::size_t bytes);

/// Takes a whole block from `map_pages`, or what `move_huge_page` has left of one.
void unmap_pages(void* block, std::size_t bytes) noexcept;

enum class PageSize { small, huge };

/// A hint, which a system may ignore.
void prefer_pages(void* block, std::size_t bytes, PageSize size) noexcept;

#ifdef __linux__
inline constexpr bool pages_can_move = true;
#else
inline constexpr bool pages_can_move = false;
#endif

/// Puts a huge page of one block in the place of another's, with no copy. Returns whether it did.
bool move_huge_page(void* from, void* to) noexcept;

}  // namespace meshweld
