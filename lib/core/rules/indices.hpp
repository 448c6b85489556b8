// Indices of any integer type: sending them through a remap, and telling when their corners have collapsed.
#pragma once

#include <limits>
#include <span>

#include "rules/equality.hpp"

namespace meshweld {

MW_INLINE bool is_flat_triangle(u32 a, u32 b, u32 c) { return a == b || b == c || c == a; }

/// Whether corners `begin..end` lie in fewer than three clusters.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <class Cluster>
MW_INLINE bool is_degenerate(u64 begin, u64 end, const Cluster& cluster) {
  u64 second = begin;
  while (second < end && cluster(second) == cluster(begin)) ++second;
  for (u64 third = second + 1; third < end; ++third) {
    if (cluster(third) != cluster(begin) && cluster(third) != cluster(second)) return false;
  }
  return true;
}

/// The largest value of an integer type.
inline u64 largest_integer(Scalar type) {
  return with_type(type, []<class T>(T /*zero*/) {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<u64>(std::numeric_limits<T>::max());
    } else {
      return u64{0};
    }
  });
}

/// The new values of strided indices, which are counted across their rows.
template <class Index>
struct Reindexer {
  const std::byte* data;
  u64 stride;
  u32 components;
  const u32* remap;
  u64 vertices;

  [[nodiscard]] MW_INLINE Index old_index(u64 i) const {
    return load<Index>(components == 1 ? data + i * stride
                                       : data + i / components * stride + i % components * sizeof(Index));
  }

  /// Whether index `i` names a vertex, and its new value fits. A negative one converts to more than any count.
  [[nodiscard]] MW_INLINE bool is_good(u64 i) const {
    constexpr auto largest = static_cast<u64>(std::numeric_limits<Index>::max());
    const auto index = static_cast<u64>(static_cast<i64>(old_index(i)));
    if constexpr (largest >= no_index) {
      return index < vertices;
    } else {
      return index < vertices && remap[index] <= largest;
    }
  }

  [[nodiscard]] MW_INLINE Index new_index(u64 i) const {
    return static_cast<Index>(remap[static_cast<std::make_unsigned_t<Index>>(old_index(i))]);
  }
};

/// Calls `use` with the `Reindexer` for a view of integers.
template <class Use>
void with_reindexer(const View& indices, std::span<const u32> remap, const Use& use) {
  with_type(indices.type, [&]<class Index>(Index /*zero*/) {
    if constexpr (std::is_integral_v<Index>) {
      const bool packed = indices.step() == indices.row_size();
      use(Reindexer<Index>{static_cast<const std::byte*>(indices.data), packed ? sizeof(Index) : indices.step(),
                           packed ? 1 : indices.components, remap.data(), remap.size()});
    }
  });
}

}  // namespace meshweld
