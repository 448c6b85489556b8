// Face clean-up on host memory.
#include "weld/clean_faces.hpp"

#include "base/arguments.hpp"
#include "weld/cpu/engine.hpp"
#include "weld/index_checks.hpp"
#include "weld/pipeline/faces.hpp"

namespace meshweld {

FaceCounts clean_faces_into(const FaceRows& faces, const FaceBuffers& out, const CleanOptions& options) {
  check_clean_faces(faces, out, options);
  try {
    cpu::Engine engine;
    return pipeline::clean_faces(engine, faces, out, options);
  } catch (const Error& error) {
    // On the host, a second look can say which index it was.
    const bool can_say_more = error.code() == ErrorCode::index_out_of_range && faces.remap && !faces.one_based;
    if (can_say_more) check_new_indices(faces.indices, *faces.remap);
    throw;
  }
}

CleanFaces clean_faces(const FaceView& faces, const CleanOptions& options) {
  check_layout(faces);
  if (!options.clusters.empty()) check_indices(faces.indices, options.clusters.size());
  const bool only_triangles = faces.offsets.empty() && faces.arity == 3;
  CleanFaces out;
  out.indices.resize(faces.indices.size());
  if (!only_triangles) out.offsets.resize(faces.size() + 1);
  if (options.trace_corners) out.corner_sources.resize(faces.indices.size());
  Array<u32> sources(faces.size());

  const FaceBuffers buffers{out.indices.data(), only_triangles ? nullptr : out.offsets.data(), sources.data(),
                            options.trace_corners ? out.corner_sources.data() : nullptr};
  const FaceCounts counts = clean_faces_into(rows_of(faces), buffers, options);

  out.indices.resize(counts.corners);
  if (!only_triangles) out.offsets.resize(counts.faces + 1);
  if (options.trace_corners) out.corner_sources.resize(counts.corners);
  out.face_sources.resize(counts.faces);
  parallel_for(counts.faces, [from = sources.data(), to = out.face_sources.data()](u64 f) { to[f] = from[f]; });
  out.degenerate = counts.degenerate;
  out.duplicates = counts.duplicates;
  return out;
}

}  // namespace meshweld
