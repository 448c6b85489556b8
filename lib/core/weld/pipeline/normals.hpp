// The calls of meshweld/normals.hpp on either engine.
//
// 1. Each face is measured, and its corners are listed at their positions.
// 2. Each position finds its fans. Most have one, and are done.
// 3. At the others, a vertex gets a copy for each further normal.
#pragma once

#include "base/union_find.hpp"
#include "meshweld/normals.hpp"
#include "rules/normals.hpp"
#include "weld/pipeline/corners.hpp"
#include "weld/pipeline/features.hpp"
#include "weld/pipeline/steps.hpp"

namespace meshweld::pipeline {

// Finds the fans around each position, and their normals. One thread does a position with few corners. The corners of
// the others are sorted by their edges, and joined by union-find.

/// What was found at a position.
enum Fans : u32 {
  one_fan,       ///< Or none. Its vertices have their normal.
  several_fans,  ///< Its corners have been settled.
  many_corners,  ///< They have yet to be.
};

/// The corners that have one vertex and one normal are of a kind. The kind of a vertex's first corner keeps the vertex,
/// and each other kind needs a copy.
struct FoundNormals {
  Normal* of_vertex;
  Normal* of_corner;  ///< In the end, only those of the first corners of copies count.
  u32* copy_starts;   ///< For each corner, the first corner of its copy, counting from 1; or 0 if it needs none.
  Marks starts_copy;  ///< Those first corners.

  /// Gives a kind the normal that `of_corner` holds for some corner.
  MW_INLINE void place_normal(u32 vertex, u32 holder, u32 first_of_kind, u32 first_of_vertex) const {
    if (first_of_kind == first_of_vertex) {
      of_vertex[vertex] = of_corner[holder];
    } else if (first_of_kind != holder) {
      of_corner[first_of_kind] = of_corner[holder];
    }
  }

  MW_INLINE void note_copy(u32 corner, u32 first_of_kind, u32 first_of_vertex) const {
    copy_starts[corner] = first_of_kind == first_of_vertex ? 0 : first_of_kind + 1;
    if (corner == first_of_kind && corner != first_of_vertex) starts_copy.add(corner);
  }
};

/// For each position, a linked list of its corners, in any order. Entries count from 1, and 0 ends a list.
struct CornerLists {
  u32* heads;
  u32* links;
};

/// The corners at one position, if they are few. A set of them has a bit for each. Room for its arrays limits how many
/// threads a GPU runs, so they hold only what is dear to find again.
class Umbrella {
 public:
  static constexpr u32 most_corners = 12;  ///< Twice the usual number.
  static_assert(2 * most_corners <= most_faces_on_smooth_edge);

  /// Returns false if they are too many.
  MW_INLINE bool collect(const CornerLists& lists, u32 cluster) {
    for (u32 entry = lists.heads[cluster]; entry != 0; entry = lists.links[entry - 1]) {
      if (size_ == most_corners) return false;
      u32 place = size_++;
      for (; place != 0 && corners_[place - 1] < entry; --place) corners_[place] = corners_[place - 1];
      corners_[place] = entry - 1;
    }
    return true;
  }

  /// By a flood fill over the smooth edges.
  MW_INLINE void find_fans(const Shading& shading) {
    const Corners& faces = shading.corners;
    auto& cluster_before = fans_;  // Its room is free until the flood fill.
    ThreadArray<u16, most_corners, struct Neighbours> neighbours;
    for (u32 a = 0; a < size_; ++a) {
      cluster_before[a] = shading.cluster_at(faces.previous(corners_[a], faces.face_of(corners_[a])));
      neighbours[a] = 0;
    }
    for (u32 a = 0; a < size_; ++a) {
      const u32 face = faces.face_of(corners_[a]);
      const u32 cluster_after = shading.cluster_at(faces.next(corners_[a], face));
      u32 across = 0;
      for (u32 b = 0; b < size_; ++b) across |= u32{cluster_before[b] == cluster_after} << b;
      for (; across != 0; across &= across - 1) {
        const u32 b = lowest_bit(across);
        if (!shading.are_smooth(face, faces.face_of(corners_[b]))) continue;
        neighbours[a] |= static_cast<u16>(1U << b);
        neighbours[b] |= static_cast<u16>(1U << a);
      }
    }
    u32 fan = 0;
    for (u32 left = all(); left != 0;) {
      const u32 member = lowest_bit(fan != 0 ? fan & left : left);
      left &= ~(1U << member);
      fan |= 1U << member | neighbours[member];
      if ((fan & left) != 0) continue;
      fans_[fan_count_++] = fan;
      fan = 0;
    }
  }

  [[nodiscard]] MW_INLINE bool is_one_fan() const { return fan_count_ < 2; }

  /// Stores each fan's normal for its first corner, and unites fans that have the same.
  MW_INLINE void find_normals(const Shading& shading, Normal* of_corner) {
    constexpr u32 filter_bits = 64;
    u64 filter = 0;  // A Bloom filter of the normals so far.
    u32 kept = 0;
    for (u32 f = 0; f < fan_count_; ++f) {
      const u32 fan = fans_[f];
      const Normal normal = normal_of(shading, fan);
      of_corner[first_of(fan)] = normal;
      const Vec3<u32> bits = same_bits<Vec3<u32>>(normal);
      const u64 bit = u64{1} << slot_of(Hasher().add(bits.x | u64{bits.y} << 32).add(bits.z).finish(), filter_bits);
      u32 alike = (filter & bit) != 0 ? 0 : kept;
      while (alike < kept && !(of_corner[first_of(fans_[alike])] == normal)) ++alike;
      fans_[alike] = alike == kept ? fan : fan | fans_[alike];
      kept += alike == kept ? 1 : 0;
      filter |= bit;
    }
    fan_count_ = kept;
  }

  MW_INLINE void write_one_fan(const Shading& shading, Normal* of_vertex) const {
    if (size_ == 0) return;
    const Normal normal = normal_of(shading, all());
    const u32 corners_with_own_vertex = shading.clusters != nullptr ? size_ : 1;
    for (u32 k = 0; k < corners_with_own_vertex; ++k) of_vertex[shading.corners.vertices[corners_[k]]] = normal;
  }

  MW_INLINE void settle_corners(const Shading& shading, const FoundNormals& found) const {
    for (u32 left = all(); left != 0;) {
      const u32 first_of_vertex = first_of(left);
      const u32 vertex = shading.corners.vertices[first_of_vertex];
      const u32 at_vertex = shading.clusters != nullptr ? those_at(shading, vertex) : left;
      left &= ~at_vertex;
      for (u32 f = 0; f < fan_count_; ++f) {
        const u32 kind = fans_[f] & at_vertex;
        if (kind == 0) continue;
        const u32 first_of_kind = first_of(kind);
        found.place_normal(vertex, first_of(fans_[f]), first_of_kind, first_of_vertex);
        for (u32 rest = kind; rest != 0; rest &= rest - 1)
          found.note_copy(corners_[lowest_bit(rest)], first_of_kind, first_of_vertex);
      }
    }
  }

 private:
  [[nodiscard]] MW_INLINE u32 all() const { return (1U << size_) - 1; }
  [[nodiscard]] MW_INLINE u32 first_of(u32 set) const { return corners_[highest_bit(set)]; }

  [[nodiscard]] MW_INLINE u32 those_at(const Shading& shading, u32 vertex) const {
    u32 set = 0;
    for (u32 k = 0; k < size_; ++k) set |= u32{shading.corners.vertices[corners_[k]] == vertex} << k;
    return set;
  }

  [[nodiscard]] MW_INLINE Normal normal_of(const Shading& shading, u32 fan) const {
    NormalSum sum{};
    for (u32 rest = fan; rest != 0; rest &= rest - 1) {
      const u32 corner = corners_[lowest_bit(rest)];
      sum.add(shading.term(corner, shading.corners.face_of(corner)));
    }
    return shading.normal_of_fan(sum, first_of(fan));
  }

  ThreadArray<u32, most_corners, struct CornersAtPosition> corners_;  ///< Falling, which is nearly the order of a list.
  ThreadArray<u32, most_corners, struct FansAtPosition> fans_;
  u32 size_ = 0;
  u32 fan_count_ = 0;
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

/// Settles such corners, which have their normals, by welding them by vertex and normal.
template <WeldEngine Engine>
void settle_by_welding(Engine& engine, Corners corners, const u32* listed, u32 count, u32 vertex_count,
                       FoundNormals found) {
  const auto normal_buffer = gather_points(engine, points_of(found.of_corner), listed, count);
  const auto vertex_buffer = looked_up(engine, corners.vertices, listed, count);
  const auto kind_buffer = engine.template allocate<u32>(count);
  const auto first_buffer = engine.template allocate<u32>(count);
  const Normal* normals = normal_buffer.data();
  const u32* vertices = vertex_buffer.data();
  u32* kind_of_listed = kind_buffer.data();
  u32* first_of_kind = first_buffer.data();
  const auto labels = engine.upload(std::vector{stream_of(view_of(vertices, count, 1))});
  engine.distinct(Key<float>{points_of(normals), {labels.data(), 1}}, count, kind_of_listed, first_of_kind);

  const auto lowest_buffer = engine.template zeroed<u32>(vertex_count);
  u32* lowest_corner = lowest_buffer.data();
  engine.for_each(count, [=] MW_HD(u32 k) { offer_lowest(lowest_corner[vertices[k]], listed[k]); });
  engine.for_each(count, [=] MW_HD(u32 k) {
    const u32 first = listed[first_of_kind[kind_of_listed[k]]];
    const u32 first_of_vertex = ~lowest_corner[vertices[k]];
    found.note_copy(listed[k], first, first_of_vertex);
    if (listed[k] == first) found.place_normal(vertices[k], first, first, first_of_vertex);
  });
}

/// A little less than the angle, so that rounding does not decide at edges that bend by just that much.
inline float crease_limit(double degrees) {
  constexpr double margin = 0.01;
  constexpr double widest_smooth_bend = 170;  // Beyond it, two faces are the front and the back of one sheet.
  const double bend = std::min(degrees, widest_smooth_bend);
  return bend > margin ? static_cast<float>(squared_chord(bend - margin)) : 0.0F;
}

template <WeldEngine Engine, class T>
void measure_faces(Engine& engine, Points<T> points, Shading shading, CornerLists lists, Normal* normals,
                   float* angles) {
  engine.for_each(shading.corners.face_count, [=] MW_HD(u32 face) {
    const u32 first = shading.corners.start(face);
    const u32 end = shading.corners.start(face + 1);
    normals[face] = measure_face(points, shading.corners.vertices + first, end - first, angles + first);
    const bool has_area = shading.has_area(face);
    for (u32 corner = first; corner < end; ++corner) {
      lists.links[corner] = has_area ? atomic_exchange(lists.heads[shading.cluster_at(corner)], corner + 1) : 0;
    }
  });
}

/// Finds the fans of each position that has few corners, and returns the most that it found. The head of each list
/// becomes the position's `Fans`.
template <WeldEngine Engine>
u64 shade_umbrellas(Engine& engine, Shading shading, CornerLists lists, u32 cluster_count, FoundNormals found) {
  engine.for_each(cluster_count, [=] MW_HD(u32 cluster) {
    Umbrella umbrella;
    u32 fans = many_corners;
    if (umbrella.collect(lists, cluster)) {
      umbrella.find_fans(shading);
      fans = umbrella.is_one_fan() ? one_fan : several_fans;
    }
    if (fans == one_fan) umbrella.write_one_fan(shading, found.of_vertex);
    if (fans == several_fans) {
      umbrella.find_normals(shading, found.of_corner);
      umbrella.settle_corners(shading, found);
    }
    lists.heads[cluster] = fans;
  });
  return engine.largest(cluster_count, [=] MW_HD(u32 cluster) { return lists.heads[cluster]; });
}

template <WeldEngine Engine>
void shade_crowds(Engine& engine, Shading shading, const u32* fans_at, u32 vertex_count, FoundNormals found) {
  Marked<Engine> crowded = engine.mark(shading.corners.count, [=] MW_HD(u32 corner) {
    return fans_at[shading.cluster_at(corner)] == many_corners && shading.has_area(shading.corners.face_of(corner));
  });
  const auto listed = select(engine, crowded, nullptr, shading.corners.count);
  shade_by_sorting(engine, shading, listed.data(), crowded.count, found.of_corner);
  settle_by_welding(engine, shading.corners, listed.data(), crowded.count, vertex_count, found);
}

/// Numbers the copies by their first corners, whose marks have been counted.
template <WeldEngine Engine>
void add_copies(Engine& engine, Shading shading, const u32* fans_at, u32 vertex_count, FoundNormals found,
                NormalBuffers out) {
  engine.for_each(shading.corners.count, [=] MW_HD(u32 corner) {
    if (found.copy_starts[corner] == 0 || fans_at[shading.cluster_at(corner)] == one_fan) return;
    const u32 first = found.copy_starts[corner] - 1;
    const u32 copy = vertex_count + found.starts_copy.rank(first);
    if (corner == first) {
      found.of_vertex[copy] = found.of_corner[corner];
      out.sources[copy] = shading.corners.vertices[corner];
    }
    out.indices[corner] = copy;
  });
}

template <WeldEngine Engine>
u64 count_clusters(Engine& engine, const u32* clusters, u32 vertex_count) {
  if (clusters == nullptr) return vertex_count;
  const u64 largest = engine.largest(vertex_count, [=] MW_HD(u32 v) { return clusters[v]; });
  if (largest >= max_vertices) refuse_table_entry("clusters", largest, max_vertices);
  return largest + 1;
}

template <WeldEngine Engine>
u32 find_normals(Engine& engine, const View& positions, const FaceView& faces, NormalBuffers out,
                 const NormalOptions& options) {
  const auto vertex_count = static_cast<u32>(positions.count);
  const CheckedCorners<Engine> checked = check_corners(engine, faces, vertex_count);
  const Corners corners = checked.corners;
  auto* of_vertex = reinterpret_cast<Normal*>(out.normals);
  engine.for_each(vertex_count, [=] MW_HD(u32 v) {
    of_vertex[v] = {0, 0, 1};
    out.sources[v] = v;
  });
  if (corners.count == 0) return vertex_count;
  if (out.indices != corners.vertices) look_up(engine, corners.vertices, nullptr, corners.count, out.indices);

  const auto face_normals = engine.template allocate<Normal>(corners.face_count);
  const auto angles = engine.template allocate<float>(corners.count);
  const Shading shading{.corners = corners,
                        .clusters = options.clusters.empty() ? nullptr : options.clusters.data(),
                        .groups = options.groups.empty() ? nullptr : options.groups.data(),
                        .face_normals = face_normals.data(),
                        .angles = angles.data(),
                        .limit = crease_limit(options.angle)};
  const auto cluster_count = static_cast<u32>(count_clusters(engine, shading.clusters, vertex_count));
  const auto heads = engine.template zeroed<u32>(cluster_count);
  const auto links = engine.template allocate<u32>(corners.count);
  const CornerLists lists{heads.data(), links.data()};
  if (positions.type == Scalar::float32) {
    measure_faces(engine, points_of<float>(positions), shading, lists, face_normals.data(), angles.data());
  } else {
    measure_faces(engine, points_of<double>(positions), shading, lists, face_normals.data(), angles.data());
  }

  const auto corner_normals = engine.template allocate<Normal>(corners.count);
  auto start_marks = engine.template zeroed<MarkWord>(Marks::words_for(corners.count));
  // The links can be overwritten, since a list is read only once.
  const FoundNormals found{of_vertex, corner_normals.data(), lists.links, {start_marks.data()}};
  const u64 most_fans = shade_umbrellas(engine, shading, lists, cluster_count, found);
  if (most_fans == one_fan) return vertex_count;
  if (most_fans == many_corners) shade_crowds(engine, shading, lists.heads, vertex_count, found);
  const Marked<Engine> copies = engine.counted(std::move(start_marks), corners.count);
  add_copies(engine, shading, lists.heads, vertex_count, found, out);
  return vertex_count + copies.count;
}

}  // namespace meshweld::pipeline
