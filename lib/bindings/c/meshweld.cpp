#include "meshweld/meshweld.h"

#include <array>
#include <cstdio>
#include <optional>

#include "call.hpp"
#include "meshweld/apply.hpp"
#include "meshweld/cuda.hpp"
#include "meshweld/faces.hpp"
#include "meshweld/remap.hpp"
#include "platform/parallel.hpp"
#include "weld/cuda/entry.hpp"

struct meshweld_workspace {
  meshweld::cuda::Workspace memory;
};

namespace meshweld::c {
namespace {

static_assert(static_cast<int>(ErrorCode::out_of_device_memory) == MESHWELD_OUT_OF_DEVICE_MEMORY &&
              static_cast<int>(ErrorCode::cancelled) == MESHWELD_CANCELLED &&
              static_cast<int>(Scalar::float64) == MESHWELD_FLOAT64 &&
              static_cast<int>(Match::ignore) == MESHWELD_MATCH_IGNORE &&
              static_cast<int>(Mean::direction) == MESHWELD_MEAN_DIRECTION &&
              static_cast<int>(Device::cuda) == MESHWELD_DEVICE_CUDA);

thread_local std::array<char, 2048> last_error{};  // Room for a message that names two long paths.

/// The options of one call on arrays.
class ArrayCall {
 public:
  explicit ArrayCall(const meshweld_options* from) : options_(read_options(from)) {}

  [[nodiscard]] bool on_device() const {
    return choice(options_.memory, +MESHWELD_MEMORY_DEVICE, "memory") == MESHWELD_MEMORY_DEVICE;
  }
  [[nodiscard]] bool one_based() const { return options_.one_based != 0; }
  [[nodiscard]] cuda::Stream stream() const { return static_cast<cuda::Stream>(options_.stream); }
  [[nodiscard]] Execution execution() const { return execution_of(options_); }

  cuda::Workspace& workspace() {
    return options_.workspace != nullptr ? options_.workspace->memory : own_.emplace(options_.device_memory_limit);
  }

  [[nodiscard]] WeldOptions weld_options() const { return weld_options_of(options_); }
  [[nodiscard]] Vertices vertices(const meshweld_view* positions) const { return vertices_of(positions, options_); }

  /// Runs one of the two, as the memory requires.
  void run(Callback<> for_host, Callback<> for_device) const {
    if (on_device()) {
      for_device();
    } else {
      with_threads(static_cast<unsigned>(std::min<u64>(options_.threads, no_index)), for_host);
    }
  }

  void require_zero_based() const {
    if (one_based()) fail(ErrorCode::invalid_argument, "this call counts from 0, so one_based must not be set");
  }

  void count_from_one(u32* indices, u64 count) const {
    if (!one_based() || indices == nullptr) return;
    run([&] { parallel_for(count, [indices](u64 i) { ++indices[i]; }); },
        [&] { cuda::count_from_one(indices, count, stream()); });
  }

 private:
  meshweld_options options_;
  std::optional<cuda::Workspace> own_;
};

VertexBuffers buffers_of(const meshweld_destination* to, const Vertices& vertices) {
  const meshweld_destination& first = given(to, "the destinations");
  VertexBuffers out{{first.data, first.stride}};
  for (std::size_t a = 1; a <= vertices.attributes.size(); ++a) out.attributes.push_back({to[a].data, to[a].stride});
  return out;
}

FaceView face_view_of(const meshweld_polygons& faces) {
  if (faces.offsets != nullptr) return {{faces.indices, faces.corner_count}, {faces.offsets, faces.face_count + 1}};
  if (faces.corner_count != 3 * faces.face_count)
    fail(ErrorCode::invalid_argument, "faces without offsets must have three corners each");
  return {{faces.indices, faces.corner_count}};
}

}  // namespace

meshweld_status finish_call(meshweld_status status, const char* text) noexcept {
  std::snprintf(last_error.data(), last_error.size(), "%s", text);
  return status;
}

}  // namespace meshweld::c

using namespace meshweld;
using namespace meshweld::c;

meshweld_status meshweld_weld(const meshweld_view* positions, uint32_t* remap, uint32_t* sources, uint32_t* anchors,
                              uint64_t* count, const meshweld_options* options) {
  return guarded([&] {
    ArrayCall call(options);
    u64& found = given(count, "count");
    found = 0;
    const Vertices vertices = call.vertices(positions);
    const WeldOptions how = call.weld_options();
    const WeldBuffers out{remap, sources, anchors};
    call.run([&] { found = weld_into(vertices, out, how); },
             [&] { found = cuda::weld_into(vertices, out, call.workspace(), how, call.stream()); });
    call.count_from_one(remap, vertices.positions.count);
    call.count_from_one(sources, found);
    call.count_from_one(anchors, found);
  });
}

meshweld_status meshweld_apply(const meshweld_view* positions, const uint32_t* sources, const uint32_t* anchors,
                               uint64_t count, const meshweld_destination* to, const meshweld_options* options) {
  return guarded([&] {
    ArrayCall call(options);
    call.require_zero_based();
    const Vertices vertices = call.vertices(positions);
    const WeldOptions how = call.weld_options();
    const WeldView weld{{}, {sources, count}, {anchors, count}};
    const VertexBuffers out = buffers_of(to, vertices);
    call.run([&] { apply_weld(vertices, weld, out, how); },
             [&] { cuda::apply_weld(vertices, weld, out, how, call.workspace(), call.stream()); });
  });
}

meshweld_status meshweld_apply_means(const meshweld_view* positions, const uint32_t* remap, const uint32_t* sources,
                                     const uint32_t* anchors, uint64_t count, const int32_t* kinds,
                                     const meshweld_destination* to, const meshweld_options* options) {
  return guarded([&] {
    ArrayCall call(options);
    call.require_zero_based();
    const Vertices vertices = call.vertices(positions);
    const WeldOptions how = call.weld_options();
    const WeldView weld{{remap, vertices.positions.count}, {sources, count}, {anchors, count}};
    const VertexBuffers out = buffers_of(to, vertices);
    std::vector<Mean> means(vertices.attributes.size());
    for (std::size_t a = 0; a < means.size(); ++a)
      means[a] = choice((&given(kinds, "kinds"))[a], Mean::direction, "a kind");
    call.run([&] { apply_means(vertices, weld, means, out, how); },
             [&] { cuda::apply_means(vertices, weld, means, out, how, call.workspace(), call.stream()); });
  });
}

meshweld_status meshweld_find_normals(const meshweld_normals_job* job, uint64_t* count,
                                      const meshweld_options* options) {
  return guarded([&] {
    ArrayCall call(options);
    call.require_zero_based();
    u64& found = given(count, "count");
    found = 0;
    const auto known = initialised(job, "job", "MESHWELD_NORMALS_JOB_INIT");
    const View positions = view_from(&known.positions, "positions");
    const FaceView faces = face_view_of(known.faces);
    NormalOptions how{.angle = known.angle, .execution = call.execution()};
    if (known.clusters != nullptr) how.clusters = {known.clusters, positions.count};
    if (known.groups != nullptr) how.groups = {known.groups, known.faces.face_count};
    const NormalBuffers out{known.new_indices, known.normals, known.sources};
    call.run([&] { found = find_normals_into(positions, faces, out, how); },
             [&] { found = cuda::find_normals_into(positions, faces, out, call.workspace(), how, call.stream()); });
  });
}

meshweld_status meshweld_topology(const meshweld_polygons* faces, uint64_t vertex_count,
                                  meshweld_topology_counts* counts, const meshweld_options* options) {
  return guarded([&] {
    ArrayCall call(options);
    call.require_zero_based();
    meshweld_topology_counts& result = given(counts, "counts");
    result = {};
    const FaceView view = face_view_of(given(faces, "faces"));
    Topology found;
    call.run([&] { found = topology(view, vertex_count); },
             [&] { found = cuda::topology(view, vertex_count, call.workspace(), call.stream()); });
    result = {found.edges, found.open_edges, found.non_manifold_edges, found.parts};
  });
}

meshweld_status meshweld_clean_faces(const meshweld_faces* faces, meshweld_face_counts* counts,
                                     const meshweld_options* options) {
  return guarded([&] {
    ArrayCall call(options);
    meshweld_face_counts& result = given(counts, "counts");
    result = {};
    const auto job = initialised(faces, "faces", "MESHWELD_FACES_INIT");
    FaceRows rows{.indices = view_from(&job.indices, "indices"), .one_based = call.one_based()};
    if (job.offsets != nullptr || job.offset_count != 0) rows.offsets = {job.offsets, job.offset_count};
    if (job.remap != nullptr || job.remap_count != 0) rows.remap.emplace(job.remap, job.remap_count);
    const CleanOptions how{{job.clusters, job.cluster_count}, job.keep_degenerate != 0, job.drop_duplicates != 0};
    const FaceBuffers out{job.new_indices, job.new_offsets, job.face_sources, job.corner_sources};
    FaceCounts found;
    call.run([&] { found = clean_faces_into(rows, out, how); },
             [&] { found = cuda::clean_faces_into(rows, out, call.workspace(), how, call.stream()); });
    result = {found.faces, found.corners, found.degenerate, found.duplicates};
  });
}

meshweld_status meshweld_gather(const meshweld_view* from, const uint32_t* rows, uint64_t row_count, void* to,
                                size_t to_stride, const meshweld_options* options) {
  return guarded([&] {
    ArrayCall call(options);
    call.require_zero_based();
    const View source = view_from(from, "the source");
    call.run(
        [&] {
          gather(source, {rows, row_count}, to, to_stride);
        },
        [&] {
          cuda::gather(source, {rows, row_count}, to, to_stride, call.workspace(), call.stream());
        });
  });
}

meshweld_status meshweld_reindex(const meshweld_view* indices, const uint32_t* remap, uint64_t vertex_count, void* to,
                                 const meshweld_options* options) {
  return guarded([&] {
    ArrayCall call(options);
    call.require_zero_based();
    const View from = view_from(indices, "indices");
    call.run(
        [&] {
          reindex(from, {remap, vertex_count}, to);
        },
        [&] {
          cuda::reindex(from, {remap, vertex_count}, to, call.workspace(), call.stream());
        });
  });
}

meshweld_status meshweld_bounds(const meshweld_view* positions, meshweld_box* box, const meshweld_options* options) {
  return guarded([&] {
    ArrayCall call(options);
    meshweld_box& out = given(box, "box");
    const View view = view_from(positions, "positions");
    Bounds found;
    call.run([&] { found = bounds(view, call.execution()); },
             [&] { found = cuda::bounds(view, call.workspace(), call.stream()); });
    out = box_of(found, call.one_based());
  });
}

meshweld_status meshweld_workspace_create(uint64_t limit, meshweld_workspace** workspace) {
  return guarded([&] {
    meshweld_workspace*& out = given(workspace, "workspace");
    out = nullptr;
    out = new meshweld_workspace{cuda::Workspace(limit)};
  });
}

void meshweld_workspace_destroy(meshweld_workspace* workspace) { delete workspace; }
const char* meshweld_last_error() { return last_error.data(); }

const char* meshweld_version() { return version(); }
