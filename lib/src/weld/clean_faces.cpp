// Rule 7.
#include "weld/clean_faces.hpp"

#include "base/arguments.hpp"
#include "base/table.hpp"
#include "mesh/columns.hpp"
#include "mesh/validate.hpp"
#include "platform/memory.hpp"
#include "rules/indices.hpp"

namespace meshweld {
namespace {

class Shrinker {
 public:
  Shrinker(const FaceView& faces, const CleanOptions& options)
      : faces_(faces), clusters_(options.clusters), keep_(options.keep_degenerate) {}

  [[nodiscard]] bool degenerate(u64 face) const {
    return !keep_ && is_degenerate(faces_.start(face), faces_.start(face + 1), [this](u64 c) { return cluster(c); });
  }

  /// Calls `use` for each corner that stays.
  template <class Use>
  void corners(u64 face, const Use& use) const {
    const u64 begin = faces_.start(face);
    u64 end = faces_.start(face + 1);
    while (!keep_ && end > begin + 1 && cluster(end - 1) == cluster(begin)) --end;
    for (u64 c = begin; c < end; ++c) {
      if (keep_ || c == begin || cluster(c) != cluster(c - 1)) use(c);
    }
  }

  [[nodiscard]] u64 size(u64 face) const {
    u64 count = 0;
    corners(face, [&](u64 /*corner*/) { ++count; });
    return count;
  }

  [[nodiscard]] u32 cluster(u64 corner) const {
    return clusters_.empty() ? faces_.indices[corner] : clusters_[faces_.indices[corner]];
  }

 private:
  FaceView faces_;
  std::span<const u32> clusters_;
  bool keep_;
};

bool only_triangles(const FaceView& faces) { return faces.offsets.empty() && faces.arity == 3; }

/// `keep(i)` of `0..count`, as `value(i)`.
template <class Keep, class Value>
Array<u64> select(u64 count, const Keep& keep, const Value& value) {
  const std::vector<u64> starts = block_offsets(count, keep);
  Array<u64> kept(starts.back());
  parallel_blocks(count, [&](u64 begin, u64 end) {
    for (u64 i = begin, at = starts[begin / block_size()]; i < end; ++i) {
      if (keep(i)) kept[at++] = value(i);
    }
  });
  return kept;
}

/// Fills in the faces that `face_sources` names.
void copy_faces(const FaceView& faces, const Shrinker& shrinker, bool trace, CleanFaces& out) {
  const u64 count = out.face_sources.size();
  if (!only_triangles(faces))
    out.offsets = offsets_from(count, [&](u64 f) { return shrinker.size(out.face_sources[f]); });
  out.indices.resize(out.offsets.empty() ? 3 * count : out.offsets.back());
  if (trace) out.corner_sources.resize(out.indices.size());
  parallel_for(count, [&](u64 f) {
    u64 at = out.offsets.empty() ? 3 * f : out.offsets[f];
    shrinker.corners(out.face_sources[f], [&](u64 corner) {
      if (trace) out.corner_sources[at] = corner;
      out.indices[at++] = faces.indices[corner];
    });
  });
}

/// The sources of the faces that are no rotation of an earlier one.
Array<u64> without_duplicates(const FaceView& faces, const Array<u64>& sources) {
  const u64 count = faces.size();
  if (count > max_vertices) throw Error(ErrorCode::too_large, "too many faces to look for duplicates");
  const HostBuffer<u64> turns(count);
  parallel_for(count, [&](u64 f) { turns[f] = least_rotation(faces[f]); });
  const auto corner = [&](u64 f, u64 k) { return faces[f][(turns[f] + k) % faces[f].size()]; };

  const HostBuffer<u32> slots(2 * count, Fill::zero);
  const IndexTable table{slots.data(), 2 * count, IndexTable::mask_for(static_cast<u32>(count))};
  const HostBuffer<u64> slot_of_face(count);
  parallel_for(count, [&](u64 f) {
    const u64 size = faces[f].size();
    Hasher hasher;
    for (u64 k = 0; k < size; ++k) hasher.add(corner(f, k));
    const auto equals = [&](u32 other) {
      bool same = faces[other].size() == size;
      for (u64 k = 0; same && k < size; ++k) same = corner(f, k) == corner(other, k);
      return same;
    };
    table.claim(hasher.finish(), static_cast<u32>(f), equals, slot_of_face[f]);
  });
  return select(
      count, [&](u64 f) { return table.item_in(slots[slot_of_face[f]]) == f; }, [&](u64 f) { return sources[f]; });
}

}  // namespace

bool needs_cleaning(const FaceView& faces, const CleanOptions& options) {
  if (options.drop_duplicates || options.keep_degenerate) return options.drop_duplicates;
  const Shrinker s(faces, options);
  const auto flat_triangle = [&](u64 f) {
    return is_flat_triangle(s.cluster(3 * f), s.cluster(3 * f + 1), s.cluster(3 * f + 2));
  };
  const auto changed_polygon = [&](u64 f) { return s.degenerate(f) || s.size(f) != faces[f].size(); };
  const u64 count = faces.size();
  return count != (only_triangles(faces) ? parallel_find(count, flat_triangle) : parallel_find(count, changed_polygon));
}

CleanFaces clean_faces(const FaceView& faces, const CleanOptions& options) {
  check_layout(faces);
  if (!options.clusters.empty()) check_indices(faces.indices, options.clusters.size());
  const Shrinker shrinker(faces, options);
  CleanFaces out;
  out.face_sources = select(
      faces.size(), [&](u64 f) { return !shrinker.degenerate(f); }, [](u64 f) { return f; });
  out.degenerate = faces.size() - out.face_sources.size();
  copy_faces(faces, shrinker, options.trace_corners, out);
  if (options.drop_duplicates) {
    out.face_sources = without_duplicates({out.indices, out.offsets}, out.face_sources);
    out.duplicates = faces.size() - out.degenerate - out.face_sources.size();
    if (out.duplicates != 0) copy_faces(faces, shrinker, options.trace_corners, out);
  }
  return out;
}

}  // namespace meshweld
