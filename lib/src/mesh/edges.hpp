#pragma once

#include <algorithm>

#include "meshweld/faces.hpp"
#include "platform/parallel.hpp"

namespace meshweld {

/// Calls `use(from, to)` for each side of a face whose ends differ.
template <class Use>
void for_each_side(std::span<const u32> face, const Use& use) {
  for (std::size_t k = 0; k < face.size(); ++k) {
    const u32 to = face[k + 1 == face.size() ? 0 : k + 1];
    if (face[k] != to) use(face[k], to);
  }
}

/// The undirected edges of checked faces, listed under their lower vertex.
class Edges {
 public:
  Edges(const FaceView& faces, u64 vertex_count);

  [[nodiscard]] u64 vertex_count() const { return starts_.size() - 1; }

  /// Calls `use(high, faces)` for each edge from `low` to a higher vertex, with the number of faces that use it.
  template <class Use>
  void from(u64 low, const Use& use) const {
    for (u64 at = starts_[low]; at < starts_[low + 1];) {
      const u64 first = at;
      while (at < starts_[low + 1] && ends_[at] == ends_[first]) ++at;
      use(ends_[first], at - first);
    }
  }

  /// How many faces use the edge between two vertices.
  [[nodiscard]] u64 uses(u32 a, u32 b) const {
    const u64 low = std::min(a, b);
    const auto [first, last] =
        std::equal_range(ends_.data() + starts_[low], ends_.data() + starts_[low + 1], std::max(a, b));
    return last - first;
  }

  /// The number of edges for which `test(low, high, faces)` holds.
  template <class Test>
  [[nodiscard]] u64 count(const Test& test) const {
    return parallel_sum(vertex_count(), [&](u64 low) {
      u64 found = 0;
      from(low, [&](u32 high, u64 faces) { found += test(static_cast<u32>(low), high, faces) ? 1 : 0; });
      return found;
    });
  }

 private:
  Array<u64> starts_;
  Array<u32> ends_;
};

}  // namespace meshweld
