// Each half-edge is pushed onto a linked list at its lower vertex. Sorting a vertex's list by the higher vertex then
// brings the half-edges of each edge together, whatever order threads pushed them in.
#include "mesh/adjacency.hpp"

#include <algorithm>

#include "base/message.hpp"

namespace meshweld {
namespace {

/// A half-edge's higher vertex above its own number, so that sorting groups an edge's half-edges in rising order.
using EdgeKey = u64;

u32 high_vertex_of(EdgeKey key) { return static_cast<u32>(key >> 32); }
u32 half_edge_of(EdgeKey key) { return static_cast<u32>(key); }

void link_cycles(std::span<const EdgeKey> sorted, u32* radial) {
  std::size_t first = 0;
  for (std::size_t k = 0; k < sorted.size(); ++k) {
    const bool ends_edge = k + 1 == sorted.size() || high_vertex_of(sorted[k + 1]) != high_vertex_of(sorted[k]);
    radial[half_edge_of(sorted[k])] = half_edge_of(sorted[ends_edge ? first : k + 1]);
    if (ends_edge) first = k + 1;
  }
}

}  // namespace

Adjacency::Adjacency(const FaceView& faces, u64 vertex_count) : faces_(faces), vertex_count_(vertex_count) {
  const u64 corners = faces.indices.size();
  if (corners > max_vertices)
    fail(ErrorCode::too_large, "topology and repair take {} corners at most, not {}", max_vertices, corners);
  if (!faces.offsets.empty() || faces.arity != 3) {
    face_of_corner_.resize(corners);
    parallel_for(faces.size(), [&](u64 face) {
      std::fill_n(face_of_corner_.data() + faces.start(face), faces[face].size(), static_cast<u32>(face));
    });
  }

  radial_.resize(corners);  // It holds the lists' links first.
  Array<u32> list_at(vertex_count, no_index);
  parallel_for(faces.size(), [&](u64 face) {
    const auto first = static_cast<u32>(faces.start(face));
    const auto end = static_cast<u32>(faces.start(face + 1));
    for (u32 half = first; half < end; ++half) {
      const u32 one = faces.indices[half];
      const u32 other = faces.indices[half + 1 == end ? first : half + 1];
      const std::atomic_ref list(list_at[std::min(one, other)]);
      radial_[half] = one == other ? no_index : list.exchange(half, std::memory_order_relaxed);
    }
  });

  parallel_blocks(vertex_count, [&](u64 begin, u64 end) {
    std::vector<EdgeKey> keys;
    for (u64 low = begin; low < end; ++low) {
      if (list_at[low] == no_index) continue;
      keys.clear();
      for (u32 half = list_at[low]; half != no_index; half = radial_[half])
        keys.push_back(EdgeKey{std::max(from(half), to(half))} << 32 | half);
      std::reverse(keys.begin(), keys.end());  // The order in which they were pushed is nearly sorted.
      std::sort(keys.begin(), keys.end());
      link_cycles(keys, radial_.data());
    }
  });
}

std::vector<u32> Adjacency::open_edges() const {
  return parallel_select(size(), [&](u32 half) { return is_open(half); });
}

std::vector<u32> Adjacency::crowded_edges() const {
  return edges_where([&](u32 half) { return is_crowded(half); });
}

}  // namespace meshweld
