// Each half-edge is pushed onto a linked list at its lower vertex. Sorting a vertex's list by the higher vertex then
// brings the half-edges of each edge together, whatever order threads pushed them in.
#include "mesh/adjacency.hpp"

#include <algorithm>
#include <array>

#include "base/message.hpp"
#include "mesh/bulk.hpp"
#include "rules/faces.hpp"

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
void link_list(const Adjacency& adjacency, u32 first, u32* radial, std::vector<EdgeKey>& keys) {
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
  if (half == no_index) return link_cycles(std::span(few).last(count), radial);

  keys.assign(few.begin(), few.end());
  for (; half != no_index; half = radial[half]) keys.push_back(key_of(half));
  std::sort(keys.begin(), keys.end());
  link_cycles(keys, radial);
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
  parallel_for(faces.size(), [faces, links = radial_.data(), lists = list_at.data()](u64 face) {
    const auto first = static_cast<u32>(faces.start(face));
    const auto end = static_cast<u32>(faces.start(face + 1));
    if (end - first == 3 && push_triangle(&faces.indices[first], first, links, lists)) return;
    for (u32 half = first; half < end; ++half) {
      const u32 one = faces.indices[half];
      const u32 other = faces.indices[half + 1 == end ? first : half + 1];
      links[half] = one == other ? no_index : atomic_exchange(lists[std::min(one, other)], half);
    }
  });

  parallel_blocks(vertex_count, [&](u64 begin, u64 end) {
    std::vector<EdgeKey> keys;
    for (u64 low = begin; low < end; ++low) link_list(*this, list_at[low], radial_.data(), keys);
  });
}

std::vector<u32> Adjacency::open_edges() const {
  return parallel_select(size(), [&](u32 half) { return is_open(half); });
}

std::vector<u32> Adjacency::odd_edges() const {
  return edges_where([&](u32 half) { return is_odd(half); });
}

std::vector<u32> Adjacency::non_manifold_edges() const {
  return edges_where([&](u32 half) { return is_non_manifold(half); });
}

}  // namespace meshweld
