// Finds the fans around each position, and their normals. One thread does a position with few corners. The corners of
// the others are sorted by their edges, and joined by union-find.
#pragma once

#include "base/union_find.hpp"
#include "rules/normals.hpp"
#include "weld/pipeline/steps.hpp"

namespace meshweld::pipeline {

/// What was found at a position.
enum Fans : u32 {
  one_fan,       ///< Or none. Its vertices have their normal.
  several_fans,  ///< Its corners have their normals.
  many_corners,  ///< They have yet to get them.
};

/// For each position, a linked list of its corners, in any order. Entries count from 1, and 0 ends a list.
struct CornerLists {
  u32* heads;
  u32* links;

  MW_INLINE void push(u32 cluster, u32 corner) const { links[corner] = atomic_exchange(heads[cluster], corner + 1); }
};

/// The corners at one position, if they are few.
class Umbrella {
 public:
  static constexpr u32 most_corners = most_faces_on_smooth_edge / 2;

  /// Returns false if they are too many.
  MW_INLINE bool collect(const Shading& shading, const CornerLists& lists, u32 cluster) {
    for (u32 entry = lists.heads[cluster]; entry != 0; entry = lists.links[entry - 1]) {
      if (size_ == most_corners) return false;
      const u32 corner = entry - 1;
      const u32 face = shading.corners.face_of(corner);
      wedges_[size_] = {corner, face, shading.cluster_at(shading.corners.previous(corner, face)),
                        shading.cluster_at(shading.corners.next(corner, face))};
      members_[size_] = static_cast<u16>(1U << size_);
      ++size_;
    }
    return true;
  }

  MW_INLINE void join_smooth_faces(const Shading& shading) {
    for (u32 a = 0; a < size_; ++a) {
      u32 across = 0;
      for (u32 b = 0; b < size_; ++b) across |= u32{wedges_[b].before == wedges_[a].after} << b;
      for (across &= ~u32{members_[a]}; across != 0; across &= across - 1) {
        const u32 b = lowest_bit(across);
        if (shading.are_smooth(wedges_[a].face, wedges_[b].face)) join(a, b);
      }
    }
  }

  MW_INLINE Fans write_normals(const Shading& shading, Normal* of_vertex, Normal* of_corner) const {
    const u32 all = (1U << size_) - 1;
    for (u32 left = all; left != 0;) {
      const u32 fan = members_[lowest_bit(left)];
      const Normal normal = normal_of(shading, fan);
      u32 last_vertex = no_index;
      for (u32 rest = fan; rest != 0; rest &= rest - 1) {
        const u32 corner = wedges_[lowest_bit(rest)].corner;
        const u32 vertex = shading.corners.vertices[corner];
        if (fan != all) of_corner[corner] = normal;
        if (fan == all && vertex != last_vertex) of_vertex[vertex] = normal;
        last_vertex = vertex;
      }
      if (fan == all) return one_fan;
      left &= ~fan;
    }
    return size_ == 0 ? one_fan : several_fans;
  }

 private:
  struct Wedge {
    u32 corner;
    u32 face;
    u32 before;  ///< The clusters of the corners beside it.
    u32 after;
  };

  MW_INLINE void join(u32 a, u32 b) {
    const u16 both = members_[a] | members_[b];
    for (u32 rest = both; rest != 0; rest &= rest - 1) members_[lowest_bit(rest)] = both;
  }

  [[nodiscard]] MW_INLINE Normal normal_of(const Shading& shading, u32 fan) const {
    NormalSum sum{};
    u32 first_corner = no_index;
    for (u32 rest = fan; rest != 0; rest &= rest - 1) {
      const Wedge& wedge = wedges_[lowest_bit(rest)];
      sum.add(shading.term(wedge.corner, wedge.face));
      first_corner = wedge.corner < first_corner ? wedge.corner : first_corner;
    }
    return shading.normal_of_fan(sum, first_corner);
  }

  std::array<Wedge, most_corners> wedges_;
  std::array<u16, most_corners> members_;  ///< For each wedge, a bit for each wedge of its fan.
  u32 size_ = 0;
};

/// The two sides of some corners, sorted by their edges. Side `2 * k` comes to listed corner `k`, and the next leaves.
struct SortedSides {
  const u64* edges;
  const u32* sides;
  u32 count;

  /// Joins the corners along the edge whose sides start at `first`.
  MW_INLINE void join_smooth_faces(u32 first, const Shading& shading, const u32* listed, UnionFind fans) const {
    u32 end = first + 1;
    while (end < count && edges[end] == edges[first]) {
      ++end;
      if (end - first > most_faces_on_smooth_edge) return;
    }
    const auto face_of = [&](u32 at) { return shading.corners.face_of(listed[sides[at] / 2]); };
    for (u32 a = first; a < end; ++a) {
      for (u32 b = a + 1; b < end; ++b) {
        const bool run_opposite = sides[a] % 2 != sides[b] % 2;
        if (run_opposite && shading.are_smooth(face_of(a), face_of(b))) fans.join(sides[a] / 2, sides[b] / 2);
      }
    }
  }
};

/// Gives normals to the listed corners, which rise, and are all those of their positions.
template <WeldEngine Engine>
void shade_by_sorting(Engine& engine, Shading shading, const u32* listed, u32 count, Normal* of_corner) {
  const auto edge_buffer = engine.template allocate<u64>(2 * u64{count});
  const auto side_buffer = engine.template allocate<u32>(2 * u64{count});
  const auto parents = engine.template allocate<u32>(count);
  u64* edges = edge_buffer.data();
  u32* sides = side_buffer.data();
  const UnionFind fans{parents.data()};
  engine.for_each(count, [=] MW_HD(u32 k) {
    const u32 corner = listed[k];
    const u32 face = shading.corners.face_of(corner);
    const u64 centre = u64{shading.cluster_at(corner)} << 32;
    const u32 side = 2 * k;
    edges[side] = centre | shading.cluster_at(shading.corners.previous(corner, face));
    edges[side + 1] = centre | shading.cluster_at(shading.corners.next(corner, face));
    sides[side] = side;
    sides[side + 1] = side + 1;
    fans.parents[k] = k;
  });
  engine.sort_by_key(edges, sides, 2 * count);
  const SortedSides sorted{edges, sides, 2 * count};
  engine.for_each(sorted.count, [=] MW_HD(u32 at) {
    if (at == 0 || edges[at - 1] != edges[at]) sorted.join_smooth_faces(at, shading, listed, fans);
  });

  const auto sum_buffer = engine.template zeroed<NormalSum>(count);
  NormalSum* sums = sum_buffer.data();
  engine.for_each(count, [=] MW_HD(u32 k) {
    sums[fans.find(k)].add_atomically(shading.term(listed[k], shading.corners.face_of(listed[k])));
  });
  engine.for_each(count, [=] MW_HD(u32 k) {
    const u32 first = fans.find(k);
    of_corner[listed[k]] = shading.normal_of_fan(sums[first], listed[first]);
  });
}

}  // namespace meshweld::pipeline
