// The mesh as the search for a tolerance sees it: equal positions merged, faces cleaned, and open sides known.
#pragma once

#include "weld/clean_faces.hpp"
#include "weld/pipeline/corners.hpp"
#include "weld/pipeline/faces.hpp"
#include "weld/pipeline/suspects.hpp"

namespace meshweld::pipeline {

/// Side `c` runs from corner `c` to the next corner of its face.
template <class T>
struct CrackView {
  Points<T> points;
  u32 vertex_count;
  Corners corners;
  Marks open_sides;

  [[nodiscard]] MW_INLINE u32 from(u32 side) const { return corners.vertices[side]; }
  [[nodiscard]] MW_INLINE u32 to(u32 side) const { return corners.vertices[corners.next(side, corners.face_of(side))]; }
  [[nodiscard]] MW_INLINE Vec3<double> position(u32 vertex) const { return vec3_cast<double>(points[vertex]); }
  [[nodiscard]] MW_INLINE double distance(u32 a, u32 b) const { return sqrt(squared_distance(points[a], points[b])); }
  [[nodiscard]] MW_INLINE double side_length(u32 side) const { return distance(from(side), to(side)); }
};

template <class Engine, class T>
struct CrackMesh {
  Buffer<Engine, Vec3<T>> own_points;
  View positions;
  u32 vertex_count = 0;
  Buffer<Engine, u32> indices;
  Buffer<Engine, u64> offsets;  ///< Null for triangles.
  CheckedCorners<Engine> faces;
  Marked<Engine> open_sides;

  [[nodiscard]] CrackView<T> view() const {
    return {points_of<T>(positions), vertex_count, faces.corners, open_sides.marks()};
  }
  [[nodiscard]] FaceView face_view() const {
    const Corners& corners = faces.corners;
    const u64 offset_count = corners.offsets != nullptr ? u64{corners.face_count} + 1 : 0;
    return {{corners.vertices, corners.count}, {corners.offsets, offset_count}, corners.arity};
  }

  void take_points(Engine& engine, Points<T> from, const u32* rows, u32 count) {
    own_points = gather_points(engine, from, rows, count);
    positions = view_of(reinterpret_cast<const T*>(own_points.data()), count, 3);
    vertex_count = count;
  }

  void describe_faces(Engine& engine, u64 face_count, u64 corner_count) {
    const std::span<const u64> starts(offsets.data(), offsets.data() != nullptr ? face_count + 1 : 0);
    faces = check_corners(engine, {{indices.data(), corner_count}, starts}, vertex_count);
  }
};

/// Sides with the same two ends, as linked lists in any order. The lists hold places in the list of sides.
template <class Engine>
struct Seams {
  Buffer<Engine, u32> first;  ///< For each seam, inverted, as is `next`, so that zero ends a list.
  Buffer<Engine, u32> next;
  u32 count = 0;
};

/// Two vertex numbers as three small whole floats, in an order that does not depend on theirs.
MW_INLINE Vec3<float> edge_as_point(u32 a, u32 b) {
  constexpr u32 low_bits = 22;
  constexpr u32 low_mask = (1U << low_bits) - 1;
  const u32 lesser = a < b ? a : b;
  const u32 greater = a < b ? b : a;
  const u32 high_parts = lesser >> low_bits << (32 - low_bits) | greater >> low_bits;
  return vec3_cast<float>(Vec3<u32>{lesser & low_mask, greater & low_mask, high_parts});
}

/// Sides that get the same ends under a remap are duplicates, which is one more job for a weld. Null is no remap.
template <WeldEngine Engine, class T>
Seams<Engine> find_seams(Engine& engine, CrackView<T> mesh, const u32* sides, u32 count, const u32* remap) {
  Seams<Engine> seams{{}, engine.template allocate<u32>(count)};
  u32* next = seams.next.data();
  {
    const auto point_buffer = engine.template allocate<Vec3<float>>(count);
    Vec3<float>* ends = point_buffer.data();
    engine.for_each(count, [=] MW_HD(u32 k) {
      ends[k] = edge_as_point(row_of(remap, mesh.from(sides[k])), row_of(remap, mesh.to(sides[k])));
    });
    const Stage stage(0.05);
    seams.count = engine.distinct(Key<float>{points_of(ends), {}}, count, next, nullptr);
  }
  seams.first = engine.template zeroed<u32>(seams.count);
  u32* first = seams.first.data();
  engine.for_each(count, [=] MW_HD(u32 k) { next[k] = atomic_exchange(first[next[k]], ~k); });
  return seams;
}

/// Marks the sides whose ends each serve several corners. Only those can share an edge, and a soup has none.
template <WeldEngine Engine, class T>
Marked<Engine> mark_sides_between_shared_vertices(Engine& engine, CrackView<T> mesh) {
  // One corner's number stays at each vertex, so any other there knows that it is not alone.
  const auto corner_buffer = engine.template allocate<u32>(mesh.vertex_count);
  const auto shared_buffer = engine.template zeroed<MarkWord>(Marks::words_for(mesh.vertex_count));
  u32* some_corner = corner_buffer.data();
  const Marks shared{shared_buffer.data()};
  engine.for_each(mesh.corners.count, [=] MW_HD(u32 corner) { atomic_store(some_corner[mesh.from(corner)], corner); });
  engine.for_each(mesh.corners.count, [=] MW_HD(u32 corner) {
    if (some_corner[mesh.from(corner)] != corner) shared.add(mesh.from(corner));
  });
  return engine.mark(mesh.corners.count,
                     [=] MW_HD(u32 side) { return shared.has(mesh.from(side)) && shared.has(mesh.to(side)); });
}

/// Marks the sides at both of whose ends some edge is used more often one way than the other. Elsewhere the hashes of
/// the neighbours ahead and behind cancel.
template <WeldEngine Engine, class T>
Marked<Engine> mark_sides_between_unbalanced_vertices(Engine& engine, CrackView<T> mesh) {
  const auto buffer = engine.template zeroed<u64>(mesh.vertex_count);
  u64* balances = buffer.data();
  engine.for_each(mesh.corners.face_count, [=] MW_HD(u32 face) {
    const auto hash_at = [=](u32 corner) { return Hasher().add(mesh.from(corner)).wide(); };
    const u32 first = mesh.corners.start(face);
    const u32 end = mesh.corners.start(face + 1);
    for (u32 corner = first; corner < end; ++corner) {
      const u64 ahead = hash_at(corner + 1 == end ? first : corner + 1);
      atomic_add(balances[mesh.from(corner)], ahead - hash_at(corner == first ? end - 1 : corner - 1));
    }
  });
  return engine.mark(mesh.corners.count,
                     [=] MW_HD(u32 side) { return balances[mesh.from(side)] != 0 && balances[mesh.to(side)] != 0; });
}

/// Marks the sides of finite length that no other side shares. Only those that a quick test leaves in doubt are
/// matched.
template <WeldEngine Engine, class T>
Marked<Engine> mark_open_sides(Engine& engine, CrackView<T> mesh) {
  const bool is_mostly_open = mesh.vertex_count > mesh.corners.count / 2;
  Marked<Engine> candidates = is_mostly_open ? mark_sides_between_shared_vertices(engine, mesh)
                                             : mark_sides_between_unbalanced_vertices(engine, mesh);
  const auto flag_buffer = engine.template zeroed<u8>(candidates.count);
  u8* is_alone = flag_buffer.data();
  if (candidates.count != 0) {
    const auto sides = select(engine, candidates, nullptr, mesh.corners.count);
    const Seams<Engine> seams = find_seams(engine, mesh, sides.data(), candidates.count, nullptr);
    const u32* first = seams.first.data();
    const u32* next = seams.next.data();
    engine.for_each(seams.count, [=] MW_HD(u32 seam) { is_alone[~first[seam]] = next[~first[seam]] == 0 ? 1 : 0; });
  }
  const Marks is_candidate = candidates.marks();
  return engine.mark(mesh.corners.count, [=] MW_HD(u32 side) {
    if (is_candidate.has(side) ? is_alone[is_candidate.rank(side)] == 0 : !is_mostly_open) return false;
    return is_finite(squared_distance(mesh.points[mesh.from(side)], mesh.points[mesh.to(side)]));
  });
}

/// Points into the input as it is, with no side open. Indices and offsets are checked here.
template <class T, WeldEngine Engine>
CrackMesh<Engine, T> unmerged_mesh(Engine& engine, const View& positions, const FaceView& faces) {
  CrackMesh<Engine, T> mesh;
  mesh.positions = positions;
  mesh.vertex_count = static_cast<u32>(positions.count);
  mesh.faces = check_corners(engine, faces, positions.count);
  mesh.open_sides = {engine.template zeroed<MarkWord>(Marks::words_for(faces.indices.size()))};
  return mesh;
}

/// There has to be a face. Indices and offsets are checked here. Those of the buffers that are not null get the remap
/// and the sources of the exact weld.
template <class T, WeldEngine Engine>
CrackMesh<Engine, T> make_crack_mesh(Engine& engine, const View& positions, const FaceView& faces,
                                     const WeldBuffers& out = {}) {
  CrackMesh<Engine, T> mesh;
  const auto own_unless = [&](const u32* given) {
    return given != nullptr ? Buffer<Engine, u32>() : engine.template allocate<u32>(positions.count);
  };
  const auto own_remap = own_unless(out.remap);
  u32* remap = out.remap != nullptr ? out.remap : own_remap.data();
  {
    const auto own_sources = own_unless(out.sources);
    u32* sources = out.sources != nullptr ? out.sources : own_sources.data();
    const u32 count = in_stage(0.1, [&] { return engine.weld({positions}, {remap, sources}, {}); });
    mesh.take_points(engine, points_of<T>(positions), sources, count);
  }

  mesh.indices = engine.template allocate<u32>(faces.indices.size());
  if (!faces.offsets.empty() || faces.arity != 3) mesh.offsets = engine.template allocate<u64>(faces.size() + 1);
  FaceRows rows = rows_of(faces);
  rows.remap = std::span<const u32>(remap, positions.count);
  const FaceBuffers cleaned{mesh.indices.data(), mesh.offsets.data()};
  const FaceCounts counts = clean_faces_as(engine, face_reader<u32>(rows, {}), cleaned, false);
  if (counts.faces == 0) return mesh;
  mesh.describe_faces(engine, counts.faces, counts.corners);
  mesh.open_sides = mark_open_sides(engine, mesh.view());
  return mesh;
}

/// The marked faces, of which there has to be one. It keeps their vertices and those that `vertex_marks` has. A side is
/// open only if it is so in the whole.
template <WeldEngine Engine, class T>
CrackMesh<Engine, T> part_of_mesh(Engine& engine, CrackView<T> whole, const Marked<Engine>& faces,
                                  Buffer<Engine, MarkWord> vertex_marks) {
  const Corners corners = whole.corners;
  const auto face_buffer = select(engine, faces, nullptr, corners.face_count);
  auto start_buffer = engine.template allocate<u64>(u64{faces.count} + 1);
  const u32* old_faces = face_buffer.data();
  u64* starts = start_buffer.data();
  const Marks is_kept{vertex_marks.data()};
  engine.for_each(faces.count, [=] MW_HD(u32 face) {
    const u32 first = corners.start(old_faces[face]);
    starts[face] = corners.start(old_faces[face] + 1) - first;
    for (u32 k = 0; k < starts[face]; ++k) is_kept.add(whole.from(first + k));
  });
  const u64 corner_count = engine.prefix_sums(starts, faces.count);
  const Marked<Engine> kept = engine.counted(std::move(vertex_marks), whole.vertex_count);

  CrackMesh<Engine, T> part;
  part.take_points(engine, whole.points, select(engine, kept, nullptr, whole.vertex_count).data(), kept.count);
  part.indices = engine.template allocate<u32>(corner_count);
  auto open_marks = engine.template zeroed<MarkWord>(Marks::words_for(corner_count));
  u32* indices = part.indices.data();
  const Marks is_open{open_marks.data()};
  engine.for_each(faces.count, [=] MW_HD(u32 face) {
    u32 old_corner = corners.start(old_faces[face]);
    for (auto corner = static_cast<u32>(starts[face]); corner < starts[face + 1]; ++corner, ++old_corner) {
      indices[corner] = is_kept.rank(whole.from(old_corner));
      if (whole.open_sides.has(old_corner)) is_open.add(corner);
    }
  });
  part.open_sides = engine.counted(std::move(open_marks), static_cast<u32>(corner_count));
  if (corners.offsets != nullptr || corners.arity != 3) part.offsets = std::move(start_buffer);
  part.describe_faces(engine, faces.count, corner_count);
  return part;
}

/// About `share` of the faces, in whole patches of some `patch_width`. Nothing if that turns out as none, or as most.
template <WeldEngine Engine, class T>
std::optional<CrackMesh<Engine, T>> sample_patches(Engine& engine, CrackView<T> mesh, double patch_width,
                                                   double share) {
  const Grid grid = Grid::make(patch_width * patch_width, 1);
  const u32 salt = mesh.corners.count;  // A sample of a sample needs other hashes.
  const auto hashes_taken = static_cast<u32>(share * no_index);
  auto faces = engine.mark(mesh.corners.face_count, [=] MW_HD(u32 face) {
    const u32 first = mesh.corners.start(face);
    if (first == mesh.corners.start(face + 1)) return false;
    return hash_cell(grid.cell(mesh.points[mesh.from(first)]), 0, salt) < hashes_taken;
  });
  if (faces.count == 0 || faces.count > mesh.corners.face_count / 2) return std::nullopt;
  return part_of_mesh(engine, mesh, faces, engine.template zeroed<MarkWord>(Marks::words_for(mesh.vertex_count)));
}

template <WeldEngine Engine, class T>
u32 count_pairs_within(Engine& engine, CrackView<T> mesh, double tolerance) {
  return count_near_pairs(engine, Space<T>{mesh.points, tolerance * tolerance}, mesh.vertex_count, 1);
}

/// All that a weld within `tolerance` can change, and perhaps more.
template <WeldEngine Engine, class T>
CrackMesh<Engine, T> part_within_reach(Engine& engine, CrackView<T> mesh, double tolerance) {
  const Stage stage(0.1);
  const Space<T> space{mesh.points, tolerance * tolerance};
  Marked<Engine> near = mark_suspects(engine, space, mesh.vertex_count, 1, count_pairs_within(engine, mesh, tolerance));
  const Marks is_near = near.marks();
  auto faces = engine.mark(mesh.corners.face_count, [=] MW_HD(u32 face) {
    bool is_touched = face == 0;  // A mesh needs a face.
    for (u32 corner = mesh.corners.start(face); corner < mesh.corners.start(face + 1); ++corner)
      is_touched = is_touched || is_near.has(mesh.from(corner));
    return is_touched;
  });
  return part_of_mesh(engine, mesh, faces, std::move(near.words));
}

}  // namespace meshweld::pipeline
