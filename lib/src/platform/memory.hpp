#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

namespace meshweld {

enum class Fill {
  none,
  zero,
  sparse,  ///< Left unset and rarely touched, so small pages cost less than huge ones.
};

/// Release with `detail::deallocate`.
void* allocate_bytes(std::size_t bytes, Fill fill);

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
