// Each half-edge is pushed onto a linked list at its lower vertex. Sorting a vertex's list by the higher vertex then
// brings the half-edges of each edge together, whatever order threads pushed them in.
#include "mesh/adjacency.hpp"

#include <algorithm>
#include <array>
#include <utility>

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

// ---- Making the lists ----

struct Lists {
  u32* heads;  ///< For each vertex.
  u32* links;  ///< For each half-edge.
};

struct ExchangeAlone {
  MW_INLINE u32 operator()(u32& word, u32 value) const { return std::exchange(word, value); }
};

struct ExchangeAtomically {
  MW_INLINE u32 operator()(u32& word, u32 value) const { return atomic_exchange(word, value); }
};

template <class Exchange>
MW_INLINE void push_side(u32 half, u32 from, u32 to, Lists lists, const Cycles& cycles, Exchange exchange) {
  lists.links[half] = from == to ? no_index : exchange(lists.heads[std::min(from, to)], half);
  if (from == to) cycles.mark_irregular(half);
}

/// Two sides of a triangle meet at its lowest vertex, and take one exchange together.
template <class Exchange>
MW_INLINE void push_face(std::span<const u32> face, u32 first, Lists lists, const Cycles& cycles, Exchange exchange) {
  if (face.size() == 3 && !is_flat_triangle(face[0], face[1], face[2])) [[likely]] {
    const u32 lowest = std::min({face[0], face[1], face[2]});
    const u32 middle = face[0] ^ face[1] ^ face[2] ^ lowest ^ std::max({face[0], face[1], face[2]});
    const u32 earlier = first + u32{lowest == face[2]};
    const u32 later = first + 2 - u32{lowest == face[1]};
    const u32 opposite = 3 * (first + 1) - earlier - later;
    lists.links[later] = earlier;
    lists.links[earlier] = exchange(lists.heads[lowest], later);
    lists.links[opposite] = exchange(lists.heads[middle], opposite);
    return;
  }
  for (u32 side = 0; side < face.size(); ++side)
    push_side(first + side, face[side], face[side + 1 == face.size() ? 0 : side + 1], lists, cycles, exchange);
}

/// Vertices mostly come in the order of their first use. So each block of faces first has a range of vertices to
/// itself, and needs atomic operations only for its faces at others.
void push_faces(const FaceView& all_faces, Lists lists, const Cycles& cycles) {
  constexpr u64 blocks_for_a_thread = 2;
  const u64 size = std::max(block_size(), divide_up(all_faces.size(), blocks_for_a_thread * thread_count()));
  std::vector<u32> first_own_vertex{0};
  for (u64 face = size; face < all_faces.size(); face += size)
    first_own_vertex.push_back(
        std::max(first_own_vertex.back(), all_faces[face].empty() ? 0 : std::ranges::min(all_faces[face])));
  first_own_vertex.push_back(no_index);

  const auto push_own_faces = [&](u64 begin, u64 end) {
    const FaceView faces = all_faces;  // A copy that no store can alias.
    const u32 first_own = first_own_vertex[begin / size];
    const u32 own_count = first_own_vertex[begin / size + 1] - first_own;
    const auto is_own_vertex = [=](u32 vertex) { return vertex - first_own < own_count; };
    std::vector<u32> others;
    for (u64 number = begin; number < end; ++number) {
      const std::span<const u32> face = faces[number];
      const bool is_own = face.size() == 3 ? is_own_vertex(face[0]) && is_own_vertex(face[1]) && is_own_vertex(face[2])
                                           : std::ranges::all_of(face, is_own_vertex);
      if (is_own) {
        push_face(face, static_cast<u32>(faces.start(number)), lists, cycles, ExchangeAlone());
      } else {
        others.push_back(static_cast<u32>(number));
      }
    }
    return others;
  };
  const std::vector<std::vector<u32>> left = map_blocks(all_faces.size(), push_own_faces, size);
  parallel_tasks(left.size(), [&](u64 block) {
    const FaceView faces = all_faces;
    for (const u32 number : left[block])
      push_face(faces[number], static_cast<u32>(faces.start(number)), lists, cycles, ExchangeAtomically());
  });
}

// ---- Making the cycles ----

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

void link_lists(const Adjacency& adjacency, const Array<u32>& heads, const Cycles& cycles) {
  parallel_blocks(heads.size(), [&](u64 begin, u64 end) {
    constexpr u64 lead = 16;
    std::vector<EdgeKey> keys;
    for (u64 vertex = begin; vertex < end; ++vertex) {
      if (heads[vertex] == no_index) continue;
      const u64 coming = std::min<u64>(heads[std::min(vertex + lead, end - 1)], adjacency.size());
      prefetch(cycles.radial + coming);
      prefetch(cycles.vertex_of_corner + coming);
      link_list(adjacency, heads[vertex], cycles, keys);
    }
  });
}

std::vector<u32> places_of_bits(const Array<u32>& words) {
  return collect_blocks<u32>(words.size(), [&](u64 word, std::vector<u32>& places) {
    for (u32 bits = words[word]; bits != 0; bits &= bits - 1)
      places.push_back(static_cast<u32>(32 * word + lowest_bit(bits)));
  });
}

// ---- After edits ----

/// Calls `use(old_corner, new_corner)` for the corners of the runs, on all threads.
template <class Use>
void for_each_kept_corner(const std::vector<FaceEdits::Run>& runs, u64 old_count, const Use& use) {
  parallel_blocks(old_count, [&](u64 begin, u64 end) {
    const Use local = use;  // A copy that no store can alias.
    const auto end_of = [](const FaceEdits::Run& run) { return u64{run.old_corner} + run.size; };
    for (auto run = std::ranges::upper_bound(runs, begin, {}, end_of); run != runs.end() && run->old_corner < end;
         ++run) {
      const u32 shift = run->new_corner - run->old_corner;
      const u64 last = std::min(end, end_of(*run));
      for (u64 corner = std::max<u64>(begin, run->old_corner); corner < last; ++corner)
        local(static_cast<u32>(corner), static_cast<u32>(corner) + shift);
    }
  });
}

}  // namespace

void Adjacency::size_tables() {
  const u64 corners = faces_.indices.size();
  if (corners > max_vertices)
    fail(ErrorCode::too_large, "topology and repair take {} corners at most, not {}", max_vertices, corners);
  if (!faces_.offsets.empty() || faces_.arity != 3) {
    face_of_corner_.resize(corners);
    parallel_for(faces_.size(), [&](u64 face) {
      std::fill_n(face_of_corner_.data() + faces_.start(face), faces_[face].size(), static_cast<u32>(face));
    });
  }
  radial_.resize(corners);  // It holds the lists' links first.
}

Adjacency::Adjacency(const FaceView& faces, u64 vertex_count) : faces_(faces), vertex_count_(vertex_count) {
  size_tables();
  Array<u32> heads = filled(vertex_count, no_index);
  Array<u32> irregular_bits = filled<u32>(divide_up(size(), 32), 0);
  const Cycles cycles{faces.indices.data(), radial_.data(), irregular_bits.data()};
  push_faces(faces, {heads.data(), radial_.data()}, cycles);
  link_lists(*this, heads, cycles);
  irregular_ = places_of_bits(irregular_bits);
}

// Only an edge between two touched vertices can have changed. The others keep their cycles, under new numbers.
Adjacency::Adjacency(const FaceView& faces, u64 vertex_count, const Adjacency& earlier, FaceEdits edits)
    : faces_(faces), vertex_count_(vertex_count) {
  size_tables();
  edits.is_touched.resize(vertex_count, 1);
  Array<u32> irregular_bits = filled<u32>(divide_up(size(), 32), 0);
  const Cycles cycles{faces.indices.data(), radial_.data(), irregular_bits.data()};
  const u8* is_touched = edits.is_touched.data();
  {
    Array<u32> new_corners = filled(earlier.size() + 1, no_index);  // The last stands for `no_index`.
    for_each_kept_corner(edits.runs, earlier.size(),
                         [table = new_corners.data()](u32 old_corner, u32 corner) { table[old_corner] = corner; });
    for_each_kept_corner(
        edits.runs, earlier.size(),
        [table = new_corners.data(), old_radial = earlier.radial_.data(), last = earlier.size(), cycles](
            u32 old_half, u32 half) { cycles.radial[half] = table[std::min<u64>(old_radial[old_half], last)]; });
    parallel_for(earlier.irregular_.size(), [&](u64 k) {
      const u32 half = new_corners[earlier.irregular_[k]];
      if (half != no_index && (is_touched[from(half)] & is_touched[to(half)]) == 0) cycles.mark_irregular(half);
    });
  }

  Array<u32> heads = filled(vertex_count, no_index);
  parallel_for(size(), [this, is_touched, cycles, lists = Lists{heads.data(), radial_.data()}](u64 corner) {
    const u32 start = cycles.vertex_of_corner[corner];
    const auto half = static_cast<u32>(corner);
    if (is_touched[start] != 0 && is_touched[to(half)] != 0)
      push_side(half, start, to(half), lists, cycles, ExchangeAtomically());
  });
  link_lists(*this, heads, cycles);
  irregular_ = places_of_bits(irregular_bits);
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
