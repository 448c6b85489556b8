#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

namespace meshweld {

enum class Fill {
  none,
  zero,
  sparse,  ///< Left unset and rarely touched, so small pages cost less than huge ones.
};

/// Release with `detail::deallocate`.
void* allocate_bytes(std::size_t bytes, Fill fill);

/// For fresh memory that all threads will write all over. Threads that fault the same huge page would each clear one,
/// so each takes its own pages first. It stores a zero in each.
void fault_in(void* memory, std::size_t bytes);

/// `reserve`, for bulk data that has to be a string. It grows by doubling, and leaves room for a little padding.
void reserve_on_huge_pages(std::string& bytes, std::size_t size);

/// For a scope, large blocks that this thread frees keep their pages, and the next ones that it allocates take those
/// over. A job with many stages is spared most of its page faults, and its peak does not rise. Inside
/// another, it leaves the work to that one.
class PageReuse {
 public:
  PageReuse();
  PageReuse(const PageReuse&) = delete;
  PageReuse& operator=(const PageReuse&) = delete;
  ~PageReuse();

  /// Returns false if it has no room to note the block, or if this system cannot move pages.
  bool keep(char* block, std::size_t bytes) noexcept;
  /// Moves pages to the start of a mapping, and returns how many bytes they cover.
  std::size_t move_pages_to(char* block, std::size_t bytes) noexcept;

 private:
  static constexpr std::size_t most_blocks = 64;
  PageReuse* outer_;
  std::array<std::span<char>, most_blocks> kept_{};
  std::size_t count_ = 0;
};

struct ReleaseBytes {
  std::size_t bytes = 0;
  void operator()(void* block) const noexcept;
};

/// Fixed-size working memory that no constructor touches. A default one has null data.
template <class T>
class HostBuffer {
 public:
  static_assert(std::is_trivially_copyable_v<T>);
  HostBuffer() = default;
  explicit HostBuffer(std::size_t count, Fill fill = Fill::none)
      : block_(allocate_bytes(count * sizeof(T), fill), ReleaseBytes{count * sizeof(T)}) {}

  [[nodiscard]] T* data() const { return static_cast<T*>(block_.get()); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  std::unique_ptr<void, ReleaseBytes> block_;
};

}  // namespace meshweld
