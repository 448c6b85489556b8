#include "mesh/edges.hpp"

#include "mesh/columns.hpp"

namespace meshweld {

Edges::Edges(const FaceView& faces, u64 vertex_count) {
  Array<u64> counts(vertex_count, 0);
  const auto each_side = [&](const auto& use) {
    parallel_for(faces.size(),
                 [&](u64 f) { for_each_side(faces[f], [&](u32 a, u32 b) { use(std::min(a, b), std::max(a, b)); }); });
  };
  each_side([&](u32 low, u32 /*high*/) { std::atomic_ref(counts[low]).fetch_add(1, std::memory_order_relaxed); });
  starts_ = offsets_from(vertex_count, [&](u64 v) { return counts[v]; });
  ends_.resize(starts_.back());
  each_side([&](u32 low, u32 high) {
    ends_[starts_[low] + std::atomic_ref(counts[low]).fetch_sub(1, std::memory_order_relaxed) - 1] = high;
  });
  parallel_for(vertex_count, [&](u64 v) { std::sort(ends_.data() + starts_[v], ends_.data() + starts_[v + 1]); });
}

}  // namespace meshweld
