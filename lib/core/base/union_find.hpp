#pragma once

#include "platform/portable.hpp"

namespace meshweld {

/// Disjoint sets that any number of threads may join at once. Each entry starts as its own index, and the root of a
/// set is its lowest member.
struct UnionFind {
  u32* parents;

  [[nodiscard]] MW_INLINE u32 find(u32 item) const {
    for (u32 parent = atomic_load(parents[item]); parent != item; parent = atomic_load(parents[item])) {
      const u32 above = atomic_load(parents[parent]);
      if (above != parent) atomic_store(parents[item], above);
      item = above;
    }
    return item;
  }

  MW_INLINE void join(u32 a, u32 b) const {
    while (true) {
      a = find(a);
      b = find(b);
      if (a == b) return;
      const u32 high = a > b ? a : b;
      const u32 low = a > b ? b : a;
      if (atomic_replace(parents[high], high, low) == high) return;
    }
  }
};

}  // namespace meshweld
