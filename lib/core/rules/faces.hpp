// Rule 7: when a face has collapsed, which of its corners stay, and when two faces are the same.
#pragma once

#include <algorithm>

#include "meshweld/faces.hpp"
#include "rules/indices.hpp"

namespace meshweld {

/// Where the rotation of `corners` that sorts first begins: the lexicographically minimal rotation, in linear time.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <class Corners>
MW_HD std::size_t least_rotation(const Corners& corners) {
  const std::size_t size = corners.size();
  std::size_t best = 0;
  std::size_t rival = 1;
  std::size_t matched = 0;
  while (rival < size && matched < size) {
    const auto& a = corners[(best + matched) % size];
    const auto& b = corners[(rival + matched) % size];
    if (a == b) {
      ++matched;
      continue;
    }
    if (b < a) {
      best = best + matched + 1 > rival ? best + matched + 1 : rival;
      rival = best + 1;
    } else {
      rival += matched + 1;
    }
    matched = 0;
  }
  return best;
}

/// Reads faces as vertices and clusters. `Index` is unsigned: a negative index reads as one past every limit.
template <class Index>
struct FaceReader {
  const std::byte* data;
  u64 stride;  ///< Bytes from one face to the next, if there are no offsets.
  u32 arity;
  const u64* offsets;
  u64 face_count;
  u64 corner_count;
  const u32* remap;     ///< Null leaves indices as they are.
  const u32* clusters;  ///< Null makes each vertex its own.
  u32 base;             ///< The number of the first vertex: 0 or 1.
  u64 index_limit;      ///< How many indices are in range before the remap,
  u64 vertex_limit;     ///< and how many after it.
  bool keep_degenerate;

  [[nodiscard]] MW_INLINE bool only_triangles() const { return offsets == nullptr && arity == 3; }
  [[nodiscard]] MW_INLINE u64 start(u64 face) const { return offsets != nullptr ? offsets[face] : face * arity; }
  [[nodiscard]] MW_INLINE u64 size(u64 face) const { return start(face + 1) - start(face); }

  [[nodiscard]] MW_INLINE u64 index(u64 face, u64 corner) const {
    const u64 first_byte = offsets != nullptr ? offsets[face] * sizeof(Index) : face * stride;
    return load<Index>(data + first_byte + corner * sizeof(Index));
  }
  [[nodiscard]] MW_INLINE bool is_index(u64 value) const { return value - base < index_limit; }
  [[nodiscard]] MW_INLINE bool is_vertex(u64 value) const { return value - base < vertex_limit; }
  [[nodiscard]] MW_INLINE u32 vertex_of(u64 index) const {
    return remap != nullptr ? remap[index - base] : static_cast<u32>(index);
  }
  [[nodiscard]] MW_INLINE u32 cluster_of(u32 vertex) const {
    return clusters != nullptr ? clusters[vertex - base] : vertex;
  }
  [[nodiscard]] MW_INLINE u32 vertex(u64 face, u64 corner) const { return vertex_of(index(face, corner)); }
  [[nodiscard]] MW_INLINE u32 cluster(u64 face, u64 corner) const { return cluster_of(vertex(face, corner)); }

  /// Whether the face's offsets rise, lie inside the indices, and leave no index before the first or after the last.
  [[nodiscard]] MW_INLINE bool is_laid_out(u64 face) const {
    if (offsets == nullptr) return true;
    const u64 begin = offsets[face];
    const u64 end = offsets[face + 1];
    const bool covers_ends = (face != 0 || begin == 0) && (face + 1 != face_count || end == corner_count);
    return covers_ends && begin <= end && end <= corner_count;
  }

  /// Whether the face can be read. The functions below need that.
  [[nodiscard]] MW_INLINE bool is_valid(u64 face) const {
    if (!is_laid_out(face)) return false;
    for (u64 corner = 0; corner < size(face); ++corner) {
      if (!is_index(index(face, corner)) || !is_vertex(vertex(face, corner))) return false;
    }
    return true;
  }

  [[nodiscard]] MW_INLINE bool collapses(u64 face) const {
    return !keep_degenerate && is_degenerate(0, size(face), [&](u64 corner) { return cluster(face, corner); });
  }

  /// Calls `use(corner)` for the first corner of each run in one cluster. The last run may be the start of the first.
  template <class Use>
  MW_INLINE void for_each_kept_corner(u64 face, const Use& use) const {
    u64 end = size(face);
    while (!keep_degenerate && end > 1 && cluster(face, end - 1) == cluster(face, 0)) --end;
    for (u64 corner = 0; corner < end; ++corner) {
      if (keep_degenerate || corner == 0 || cluster(face, corner) != cluster(face, corner - 1)) use(corner);
    }
  }

  [[nodiscard]] MW_INLINE u64 shrunk_size(u64 face) const {
    u64 kept = 0;
    for_each_kept_corner(face, [&](u64 /*corner*/) { ++kept; });
    return kept;
  }
};

inline u64 count_faces(const FaceRows& faces) {
  return faces.offsets.empty() ? faces.indices.count : faces.offsets.size() - 1;
}

/// `Index` is as wide as the type of the indices.
template <class Index>
FaceReader<Index> face_reader(const FaceRows& faces, const CleanOptions& options) {
  const u32 base = faces.one_based ? 1 : 0;
  const u64 largest = std::min<u64>(largest_integer(faces.indices.type), no_index);
  const u64 representable = largest + 1 - base;
  const u64 vertex_limit = options.clusters.empty() ? representable : std::min(representable, options.clusters.size());
  return {.data = static_cast<const std::byte*>(faces.indices.data),
          .stride = faces.indices.step(),
          .arity = faces.indices.components,
          .offsets = faces.offsets.empty() ? nullptr : faces.offsets.data(),
          .face_count = count_faces(faces),
          .corner_count = faces.indices.count * faces.indices.components,
          .remap = faces.remap ? faces.remap->data() : nullptr,
          .clusters = options.clusters.empty() ? nullptr : options.clusters.data(),
          .base = base,
          .index_limit = faces.remap ? std::min(representable, faces.remap->size()) : vertex_limit,
          .vertex_limit = vertex_limit,
          .keep_degenerate = options.keep_degenerate};
}

}  // namespace meshweld
