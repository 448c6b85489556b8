// What a trial weld does to a mesh.
//
// A crack is two open edges that lie much closer to each other than they are long, with their faces on different sides.
// Shrinking a real hole does not close one, and neither does pressing two sheets together.
#pragma once

#include "weld/pipeline/crack_mesh.hpp"

namespace meshweld::pipeline {

/// A crack is at most this share of its edges' length.
inline constexpr double widest_crack = 0.1;

struct Merges {
  const u32* remap;
  const u32* anchors;
};

/// Whether a weld collapses an edge longer than `sliver`, or a long side of a face that has no open one.
template <WeldEngine Engine, class T>
bool eats_detail(Engine& engine, CrackView<T> mesh, Merges merges, double sliver) {
  const auto loses_real_edge = [=] MW_HD(u32 face) {
    const u32 first = mesh.corners.start(face);
    const u32 end = mesh.corners.start(face + 1);
    double collapsed = 0;
    for (u32 side = first; side < end; ++side) {
      const u32 from = mesh.from(side);
      const u32 to = mesh.from(side + 1 == end ? first : side + 1);
      if (merges.remap[from] == merges.remap[to]) collapsed = fmax(collapsed, mesh.distance(from, to));
    }
    if (collapsed == 0) return false;
    double longest = 0;
    bool is_intact = true;
    for (u32 side = first; side < end; ++side) {
      longest = fmax(longest, mesh.side_length(side));
      is_intact = is_intact && !mesh.open_sides.has(side);
    }
    return collapsed > sliver || (is_intact && collapsed > widest_crack * longest);
  };
  return find_first(engine, mesh.corners.face_count, loses_real_edge) != no_index;
}

/// Whether a weld leaves every edge with an even number of sides, so that none is open. Their hashes then cancel.
template <WeldEngine Engine, class T>
bool closes_all_edges(Engine& engine, CrackView<T> mesh, Merges merges) {
  const auto hash_sides = [=] MW_HD(u32 face) {
    const u32 end = mesh.corners.start(face + 1);
    u64 hashes = 0;
    if (end == mesh.corners.start(face)) return hashes;
    u64 from = merges.remap[mesh.from(end - 1)];
    for (u32 corner = mesh.corners.start(face); corner < end; ++corner) {
      const u64 to = merges.remap[mesh.from(corner)];
      if (from != to) hashes ^= Hasher().add(from < to ? from << 32 | to : to << 32 | from).wide();
      from = to;
    }
    return hashes;
  };
  return engine.exclusive_or(mesh.corners.face_count, hash_sides) == 0;
}

/// A unit vector across a side into its face, or zero.
template <class T>
MW_INLINE Vec3<double> inward_direction(const CrackView<T>& mesh, u32 side) {
  const u32 face = mesh.corners.face_of(side);
  const Vec3<double> start = mesh.position(mesh.from(side));
  Vec3<double> inward{};
  for (u32 corner = mesh.corners.start(face); corner < mesh.corners.start(face + 1); ++corner)
    inward += mesh.position(mesh.from(corner)) - start;
  const Vec3<double> along = mesh.position(mesh.to(side)) - start;
  const Vec3<double> across = inward - along * (dot(inward, along) / dot(along, along));
  const Vec3<double> unit = across * (1 / length(across));
  return is_finite(unit) ? unit : Vec3<double>{};
}

enum class SeamKind : u8 { open, closed_crack, fold, other };

/// `list` and `next` are those of `Seams`.
template <class T>
MW_INLINE SeamKind kind_of_seam(const CrackView<T>& mesh, Merges merges, const u32* sides, u32 list, const u32* next) {
  // Faces whose directions from a shared edge average to more than this lie on each other, within about 10 degrees.
  constexpr double folded = 0.996;
  constexpr double fixed_one = 0x1p30;  // Directions are summed in fixed point, so that their order does not matter.
  if (merges.remap[mesh.from(sides[~list])] == merges.remap[mesh.to(sides[~list])]) return SeamKind::other;
  if (next[~list] == 0) return SeamKind::open;

  const auto move = [&](u32 v) {
    return squared_distance(mesh.points[v], mesh.points[merges.anchors[merges.remap[v]]]);
  };
  Vec3<i64> inward{};
  u32 count = 0;
  for (; list != 0; list = next[~list]) {
    const u32 from = mesh.from(sides[~list]);
    const u32 to = mesh.to(sides[~list]);
    const double farthest = widest_crack * widest_crack * squared_distance(mesh.points[from], mesh.points[to]);
    if (move(from) > farthest || move(to) > farthest) return SeamKind::other;
    inward += vec3_cast<i64>(inward_direction(mesh, sides[~list]) * fixed_one);
    ++count;
  }
  return length(vec3_cast<double>(inward)) > folded * fixed_one * count ? SeamKind::fold : SeamKind::closed_crack;
}

struct Verdict {
  i64 score = 0;  ///< The cracks that a weld closes, less the edges that it folds together.
  u32 still_open = 0;
};

template <WeldEngine Engine>
u32 count_seams(Engine& engine, const SeamKind* kinds, u32 count, SeamKind kind) {
  return engine.mark(count, [=] MW_HD(u32 seam) { return kinds[seam] == kind; }).count;
}

template <WeldEngine Engine, class T>
Verdict judge_seams(Engine& engine, CrackView<T> mesh, Merges merges, const u32* open_sides, u32 open_count) {
  if (open_count == 0) return {};
  const Seams<Engine> seams = find_seams(engine, mesh, open_sides, open_count, merges.remap);
  const auto buffer = engine.template allocate<SeamKind>(seams.count);
  SeamKind* kinds = buffer.data();
  const u32* first = seams.first.data();
  const u32* next = seams.next.data();
  engine.for_each(seams.count,
                  [=] MW_HD(u32 seam) { kinds[seam] = kind_of_seam(mesh, merges, open_sides, first[seam], next); });
  const auto count = [&](SeamKind kind) { return count_seams(engine, kinds, seams.count, kind); };
  return {i64{count(SeamKind::closed_crack)} - count(SeamKind::fold), count(SeamKind::open)};
}

}  // namespace meshweld::pipeline
