// Apart from the clean-up itself, because a shared meshweld::io holds a copy of this, and must hold none of an engine.
#include "platform/parallel.hpp"
#include "weld/clean_faces.hpp"

namespace meshweld {

bool needs_cleaning(const FaceView& faces, const CleanOptions& options) {
  if (options.drop_duplicates) return true;
  if (options.keep_degenerate) return false;
  const FaceReader<u32> reader = face_reader<u32>(rows_of(faces), options);
  const u64 count = faces.size();
  if (!reader.only_triangles()) {
    const auto changes = [&](u64 f) { return reader.collapses(f) || reader.shrunk_size(f) != reader.size(f); };
    return parallel_find(count, changes) != count;
  }
  const auto cluster = [&](u64 corner) { return reader.cluster_of(faces.indices[corner]); };
  const auto is_flat = [&](u64 f) { return is_flat_triangle(cluster(3 * f), cluster(3 * f + 1), cluster(3 * f + 2)); };
  return parallel_find(count, is_flat) != count;
}

}  // namespace meshweld
