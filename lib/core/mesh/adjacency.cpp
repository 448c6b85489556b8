// Each half-edge is pushed onto a linked list at its lower vertex. Sorting a vertex's list by the higher vertex then
// brings the half-edges of each edge together, whatever order threads pushed them in.
#include "mesh/adjacency.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "base/message.hpp"
#include "mesh/bulk.hpp"
#include "rules/faces.hpp"

namespace meshweld {
namespace {

/// A half-edge's higher vertex above its own number, so that sorting groups an edge's half-edges in rising order.
using EdgeKey = u64;

u32 high_vertex_of(EdgeKey key) { return static_cast<u32>(key >> 32); }
u32 half_edge_of(EdgeKey key) { return static_cast<u32>(key); }

/// What is made of the lists.
struct Cycles {
  const u32* vertex_of_corner;
  u32* radial;
  u32* irregular_bits;

  void mark_irregular(u32 half) const { atomic_or(irregular_bits[half / 32], 1U << (half % 32)); }

  void link(std::span<const EdgeKey> sorted) const {
    for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
      while (++end < sorted.size() && high_vertex_of(sorted[end]) == high_vertex_of(sorted[first]))
        radial[half_edge_of(sorted[end - 1])] = half_edge_of(sorted[end]);
      const u32 last = half_edge_of(sorted[end - 1]);
      radial[last] = half_edge_of(sorted[first]);
      if (end - first == 2 && vertex_of_corner[last] != vertex_of_corner[radial[last]]) continue;
      for (std::size_t k = first; k < end; ++k) mark_irregular(half_edge_of(sorted[k]));
    }
  }
};

/// Two sides of a triangle meet at its lowest vertex, and take one atomic exchange together. Returns false, and pushes
/// nothing, if a side is collapsed.
MW_INLINE bool push_triangle(const u32* vertices, u32 first, u32* links, u32* lists) {
  const u32 a = vertices[0];
  const u32 b = vertices[1];
  const u32 c = vertices[2];
  if (is_flat_triangle(a, b, c)) return false;
  const u32 lowest = std::min({a, b, c});
  const u32 middle = a ^ b ^ c ^ lowest ^ std::max({a, b, c});
  const u32 earlier = lowest == c ? first + 1 : first;
  const u32 later = lowest == b ? first + 1 : first + 2;
  const u32 opposite = 3 * (first + 1) - earlier - later;
  links[later] = earlier;
  links[earlier] = atomic_exchange(lists[lowest], later);
  links[opposite] = atomic_exchange(lists[middle], opposite);
  return true;
}

/// Links the half-edges on the list of one vertex. `keys` is room to sort them in.
void link_list(const Adjacency& adjacency, u32 first, const Cycles& cycles, std::vector<EdgeKey>& keys) {
  const u32* radial = cycles.radial;
  const auto key_of = [&](u32 half) {
    return EdgeKey{std::max(adjacency.from(half), adjacency.to(half))} << 32 | half;
  };
  std::array<EdgeKey, 16> few;  // Nearly all lists fit, and take an insertion sort.
  std::size_t count = 0;
  u32 half = first;
  for (; half != no_index && count < few.size(); half = radial[half]) {
    const EdgeKey key = key_of(half);
    std::size_t slot = few.size() - ++count;  // From the end, because a list runs from high numbers to low.
    for (; slot + 1 < few.size() && few[slot + 1] < key; ++slot) few[slot] = few[slot + 1];
    few[slot] = key;
  }
  if (half == no_index) return cycles.link(std::span(few).last(count));

  keys.assign(few.begin(), few.end());
  for (; half != no_index; half = radial[half]) keys.push_back(key_of(half));
  std::sort(keys.begin(), keys.end());
  cycles.link(keys);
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
  Array<u32> list_at = filled(vertex_count, no_index);
  Array<u32> irregular_bits = filled<u32>(divide_up(corners, 32), 0);
  const Cycles cycles{faces.indices.data(), radial_.data(), irregular_bits.data()};
  parallel_for(faces.size(), [faces, cycles, links = radial_.data(), lists = list_at.data()](u64 face) {
    const auto first = static_cast<u32>(faces.start(face));
    const auto end = static_cast<u32>(faces.start(face + 1));
    if (end - first == 3 && push_triangle(&faces.indices[first], first, links, lists)) return;
    for (u32 half = first; half < end; ++half) {
      const u32 one = faces.indices[half];
      const u32 other = faces.indices[half + 1 == end ? first : half + 1];
      links[half] = one == other ? no_index : atomic_exchange(lists[std::min(one, other)], half);
      if (one == other) cycles.mark_irregular(half);
    }
  });

  parallel_blocks(vertex_count, [&](u64 begin, u64 end) {
    std::vector<EdgeKey> keys;
    for (u64 low = begin; low < end; ++low) link_list(*this, list_at[low], cycles, keys);
  });
  irregular_ = collect_blocks<u32>(irregular_bits.size(), [&](u64 word, std::vector<u32>& halves) {
    for (u32 bits = irregular_bits[word]; bits != 0; bits &= bits - 1)
      halves.push_back(static_cast<u32>(32 * word + std::countr_zero(bits)));
  });
}

std::vector<u32> Adjacency::open_edges() const {
  return irregular_edges_where([&](u32 half) { return is_open(half); });
}

std::vector<u32> Adjacency::odd_edges() const {
  return irregular_edges_where([&](u32 half) { return is_odd(half); });
}

std::vector<u32> Adjacency::flipped_edges() const {
  return irregular_edges_where([&](u32 half) { return is_flipped(half); });
}

std::vector<u32> Adjacency::non_manifold_edges() const {
  return irregular_edges_where([&](u32 half) { return is_non_manifold(half); });
}

}  // namespace meshweld
