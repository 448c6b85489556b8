// Rule 7 on either engine: reindexes faces, shrinks them, and drops the degenerate and the duplicate ones.
#pragma once

#include "base/arguments.hpp"
#include "base/table.hpp"
#include "rules/faces.hpp"
#include "weld/pipeline/steps.hpp"

namespace meshweld::pipeline {

// Finds the faces that are a rotation of an earlier one, by hashing each in its least rotation.

/// The corners of one face, read from corner `turn` onward.
struct Ring {
  const u32* corners;
  u64 count;
  u64 turn = 0;

  [[nodiscard]] MW_INLINE u64 size() const { return count; }
  MW_INLINE u32 operator[](u64 k) const { return corners[turn + k < count ? turn + k : turn + k - count]; }

  MW_INLINE bool operator==(const Ring& other) const {
    if (count != other.count) return false;
    for (u64 k = 0; k < count; ++k) {
      if ((*this)[k] != other[k]) return false;
    }
    return true;
  }

  [[nodiscard]] MW_INLINE u32 hash() const {
    Hasher hasher;
    for (u64 k = 0; k < count; ++k) hasher.add((*this)[k]);
    return hasher.finish();
  }
};

struct PackedFaces {
  const u32* indices;
  const u64* offsets;  ///< Null for triangles.

  [[nodiscard]] MW_INLINE Ring ring(u64 face, u64 turn) const {
    if (offsets == nullptr) return {indices + 3 * face, 3, turn};
    return {indices + offsets[face], offsets[face + 1] - offsets[face], turn};
  }
};

/// Marks each face that is no rotation of an earlier one.
template <WeldEngine Engine>
Marked<Engine> mark_first_faces(Engine& engine, PackedFaces faces, u32 count) {
  const auto turn_buffer = engine.template allocate<u64>(count);
  u64* turn_of_face = turn_buffer.data();
  engine.for_each(count, [=] MW_HD(u32 f) { turn_of_face[f] = least_rotation(faces.ring(f, 0)); });

  const u64 slot_count = 2 * u64{count};
  const auto slots = engine.template zeroed<u32>(slot_count);
  const IndexTable table{slots.data(), slot_count, IndexTable::mask_for(count)};
  const auto slot_buffer = engine.template allocate<u64>(count);
  u64* slot_of_face = slot_buffer.data();
  engine.for_each(count, [=] MW_HD(u32 f) {
    const Ring own = faces.ring(f, turn_of_face[f]);
    const auto equals = [&](u32 other) { return own == faces.ring(other, turn_of_face[other]); };
    table.claim(own.hash(), f, equals, slot_of_face[f]);
  });
  return engine.mark(count, [=] MW_HD(u32 f) { return table.item_in(table.slots[slot_of_face[f]]) == f; });
}

/// Some of the input's faces, in order.
template <class Engine>
struct FaceList {
  Buffer<Engine, u32> faces;  ///< With null data, it is all of them.
  u32 count;
};

/// Where faces are written. Without offsets they are rows of one length, and keep every corner.
template <class Index>
struct FaceWriter {
  Index* indices;
  u64* offsets;
  u64* corner_sources;
};

/// `stays` for the commonest case, with loads that need not wait for each other.
template <class Index>
MW_INLINE bool triangle_stays(const FaceReader<Index>& faces, u64 face, Index* copy) {
  const u64 i = faces.index(face, 0);
  const u64 j = faces.index(face, 1);
  const u64 k = faces.index(face, 2);
  if (!faces.is_index(i) || !faces.is_index(j) || !faces.is_index(k)) return false;
  const u32 a = faces.vertex_of(i);
  const u32 b = faces.vertex_of(j);
  const u32 c = faces.vertex_of(k);
  if (!faces.is_vertex(a) || !faces.is_vertex(b) || !faces.is_vertex(c)) return false;
  if (copy != nullptr) {
    store(copy + 3 * face, static_cast<Index>(a));
    store(copy + 3 * face + 1, static_cast<Index>(b));
    store(copy + 3 * face + 2, static_cast<Index>(c));
  }
  return faces.keep_degenerate || !is_flat_triangle(faces.cluster_of(a), faces.cluster_of(b), faces.cluster_of(c));
}

/// Whether a face is valid and has not collapsed. If `copy` is set, the face's vertices go to their old place in it.
template <class Index>
MW_INLINE bool stays(const FaceReader<Index>& faces, u64 face, Index* copy) {
  if (!faces.is_valid(face)) return false;
  for (u64 corner = 0; copy != nullptr && corner < faces.size(face); ++corner)
    store(copy + faces.start(face) + corner, static_cast<Index>(faces.vertex(face, corner)));
  return !faces.collapses(face);
}

/// Throws for the first invalid face. Only one that does not stay can be.
template <WeldEngine Engine, class Index>
void refuse_invalid_faces(Engine& engine, FaceReader<Index> faces, Marks staying) {
  const auto count = static_cast<u32>(faces.face_count);
  const u32 misplaced =
      find_first(engine, count, [=] MW_HD(u32 f) { return !staying.has(f) && !faces.is_laid_out(f); });
  if (misplaced != no_index) refuse_offsets();
  const u32 invalid = find_first(engine, count, [=] MW_HD(u32 f) { return !staying.has(f) && !faces.is_valid(f); });
  if (invalid != no_index) refuse_face(invalid + faces.base);
}

template <WeldEngine Engine, class Index>
FaceList<Engine> drop_degenerate_faces(Engine& engine, FaceReader<Index> faces, Index* copy) {
  const auto count = static_cast<u32>(faces.face_count);
  Marked<Engine> staying;
  if (faces.only_triangles()) {
    staying = engine.mark(count, [=] MW_HD(u32 f) { return triangle_stays(faces, f, copy); });
  } else {
    staying = engine.mark(count, [=] MW_HD(u32 f) { return stays(faces, f, copy); });
  }
  if (staying.count == count) return {{}, count};
  refuse_invalid_faces(engine, faces, staying.marks());
  return {select(engine, staying, nullptr, count), staying.count};
}

/// Writes the listed faces one after another, and returns the number of their corners.
template <WeldEngine Engine, class Index, class NewIndex>
u64 write_faces(Engine& engine, FaceReader<Index> faces, const FaceList<Engine>& list, FaceWriter<NewIndex> out) {
  const u32* listed = list.faces.data();
  u64 corners = u64{list.count} * faces.arity;
  if (out.offsets != nullptr) {
    engine.for_each(list.count, [=] MW_HD(u32 k) { out.offsets[k] = faces.shrunk_size(row_of(listed, k)); });
    corners = engine.prefix_sums(out.offsets, list.count);
  } else {
    faces.keep_degenerate = true;
  }
  engine.for_each(list.count, [=] MW_HD(u32 k) {
    const u32 face = row_of(listed, k);
    u64 place = out.offsets != nullptr ? out.offsets[k] : u64{k} * faces.arity;
    faces.for_each_kept_corner(face, [&](u64 corner) {
      store(out.indices + place, static_cast<NewIndex>(faces.vertex(face, corner)));
      if (out.corner_sources != nullptr) out.corner_sources[place] = faces.start(face) + corner + faces.base;
      ++place;
    });
  });
  return corners;
}

/// Faces are compared as they are once shrunk, whether or not the output lets them shrink.
template <WeldEngine Engine, class Index>
void drop_duplicate_faces(Engine& engine, const FaceReader<Index>& faces, FaceList<Engine>& list) {
  const auto indices = engine.template allocate<u32>(faces.corner_count);
  Buffer<Engine, u64> offsets;
  if (!faces.only_triangles()) offsets = engine.template allocate<u64>(u64{list.count} + 1);
  write_faces(engine, faces, list, FaceWriter<u32>{indices.data(), offsets.data(), nullptr});
  Marked<Engine> firsts = mark_first_faces(engine, PackedFaces{indices.data(), offsets.data()}, list.count);
  if (firsts.count != list.count) list = {select(engine, firsts, list.faces.data(), list.count), firsts.count};
}

template <WeldEngine Engine, class Index>
FaceCounts clean_faces_as(Engine& engine, FaceReader<Index> faces, const FaceBuffers& out, bool drop_duplicates) {
  // Most meshes lose no face, so where faces cannot shrink, the pass that tests them also writes them.
  const FaceWriter<Index> writer{static_cast<Index*>(out.indices), out.offsets, out.corner_sources};
  const bool writes_early = out.offsets == nullptr && out.corner_sources == nullptr;
  FaceList<Engine> list = drop_degenerate_faces(engine, faces, writes_early ? writer.indices : nullptr);

  FaceCounts counts;
  counts.degenerate = faces.face_count - list.count;
  if (drop_duplicates && list.count != 0) drop_duplicate_faces(engine, faces, list);
  counts.duplicates = faces.face_count - counts.degenerate - list.count;
  counts.faces = list.count;

  const bool all_stay = list.count == faces.face_count;
  counts.corners = writes_early && all_stay ? faces.corner_count : write_faces(engine, faces, list, writer);
  if (out.face_sources != nullptr && !(all_stay && out.sources_only_if_dropped)) {
    const u32* listed = list.faces.data();
    u32* sources = out.face_sources;
    const u32 base = faces.base;
    engine.for_each(list.count, [=] MW_HD(u32 k) { sources[k] = row_of(listed, k) + base; });
  }
  return counts;
}

/// Pointers and sizes have been checked. Indices and offsets are checked here.
template <WeldEngine Engine>
FaceCounts clean_faces(Engine& engine, const FaceRows& faces, const FaceBuffers& out, const CleanOptions& options) {
  if (count_faces(faces) == 0) {
    if (out.offsets != nullptr) engine.prefix_sums(out.offsets, 0);
    return {};
  }
  const bool duplicates = options.drop_duplicates;
  switch (size_of(faces.indices.type)) {
    case 1: return clean_faces_as(engine, face_reader<u8>(faces, options), out, duplicates);
    case 2: return clean_faces_as(engine, face_reader<u16>(faces, options), out, duplicates);
    case 4: return clean_faces_as(engine, face_reader<u32>(faces, options), out, duplicates);
    default: return clean_faces_as(engine, face_reader<u64>(faces, options), out, duplicates);
  }
}

}  // namespace meshweld::pipeline
