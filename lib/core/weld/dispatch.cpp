// The public calls on host memory: check the arguments, choose an engine and fall back to the CPU.
#include "base/arguments.hpp"
#include "platform/parallel.hpp"
#include "weld/cpu/entry.hpp"
#include "weld/cuda/entry.hpp"
#include "weld/device_choice.hpp"
#include "weld/limited_engine.hpp"

namespace meshweld {
namespace {

/// Runs `on_gpu` if that is asked for or worth it and it succeeds, and `on_cpu` otherwise.
Device choose_and_run(const Execution& execution, bool gpu_is_faster, Callback<> on_gpu, Callback<> on_cpu) {
  if (execution.device == Device::cuda || (execution.device == Device::automatic && gpu_is_faster)) {
    try {
      on_gpu();
      if (std::atomic<bool>* used_gpu = thread_state().call.used_gpu) *used_gpu = true;
      return Device::cuda;
    } catch (const Error& error) {
      if (error.code() == ErrorCode::cancelled) throw;
      if (execution.device == Device::cuda && error.code() != ErrorCode::out_of_device_memory) throw;
    }
  }
  on_cpu();
  return Device::cpu;
}

Device run(const Execution& execution, bool gpu_is_faster, Callback<> on_gpu, Callback<> on_cpu) {
  ProgressScope progress(execution.on_progress);
  poll_progress();
  const Device device = choose_and_run(execution, gpu_is_faster, on_gpu, on_cpu);
  progress.finish();
  return device;
}

u64 weld_on_gpu(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) {
  const std::optional<u32> count =
      weld_whole_or_in_parts(cuda::weld_from_host, vertices, out, options, least_vertices_for_gpu);
  if (!count) throw Error(ErrorCode::out_of_device_memory, "the mesh does not fit the GPU");
  return *count;
}

u64 weld_checked(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options, Device& device) {
  u64 count = 0;
  with_threads(options.execution.threads, [&] {
    const bool gpu_is_faster = options.execution.device == Device::automatic &&
                               gpu_pays(vertices.positions.count, options, cuda::started(options.execution.cuda_index));
    device = run(
        options.execution, gpu_is_faster, [&] { count = weld_on_gpu(vertices, out, options); },
        [&] { count = cpu::weld(vertices, out, options); });
  });
  return count;
}

void find_bounds(const View& positions, const BoundsPlan& plan, const Execution& execution, Bounds* out) {
  // The CPU reads the positions as fast as it could send them, so the GPU is used only on request.
  with_threads(execution.threads, [&] {
    run(
        execution, false, [&] { cuda::bounds_from_host(positions, plan, execution, out); },
        [&] { cpu::bounds(positions, plan, out); });
  });
}

}  // namespace

const char* version() noexcept { return MESHWELD_VERSION; }

u64 weld_into(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) {
  check_weld(vertices, options);
  check_buffers(out, vertices.positions.count);
  Device device = Device::cpu;
  return weld_checked(vertices, out, options, device);
}

u64 weld_into(const Vertices& vertices, WeldVectors& out, const WeldOptions& options) {
  check_weld(vertices, options);
  for (std::vector<u32>* table : {&out.remap, &out.sources, &out.anchors}) table->resize(vertices.positions.count);
  const u64 count = weld_into(vertices, WeldBuffers{out.remap.data(), out.sources.data(), out.anchors.data()}, options);
  out.sources.resize(count);
  out.anchors.resize(count);
  return count;
}

Weld weld(const Vertices& vertices, const WeldOptions& options) {
  check_weld(vertices, options);
  const u64 size = vertices.positions.count;
  // The tails of the last two are never touched, so they take no memory.
  Weld result{Array<u32>(size), Array<u32>(size), Array<u32>(size)};
  const WeldBuffers out{result.remap.data(), result.sources.data(), result.anchors.data()};
  const u64 count = weld_checked(vertices, out, options, result.device);
  result.sources.resize(count);
  result.anchors.resize(count);
  return result;
}

u64 find_normals_into(const View& positions, const FaceView& faces, const NormalBuffers& out,
                      const NormalOptions& options) {
  check_find_normals(positions, faces, out, options);
  u64 count = 0;
  with_threads(options.execution.threads, [&] {
    run(
        options.execution, false, [&] { count = cuda::normals_from_host(positions, faces, out, options); },
        [&] { count = cpu::find_normals(positions, faces, out, options); });
  });
  return count;
}

VertexNormals find_normals(const View& positions, const FaceView& faces, const NormalOptions& options) {
  check_positions(positions);
  check_face_arrays(faces, max_normal_corners);
  const u64 room = positions.count + faces.indices.size();  // What is never touched takes no memory.
  VertexNormals found{Array<u32>(faces.indices.size()), Array<float>(3 * room), Array<u32>(room)};
  const u64 count =
      find_normals_into(positions, faces, {found.indices.data(), found.normals.data(), found.sources.data()}, options);
  found.normals.resize(3 * count);
  found.sources.resize(count);
  return found;
}

FoundCracks search_cracks(const View& positions, const FaceView& faces, const PinchTest& pinches,
                          const WeldBuffers& out, const Execution& execution) {
  check_positions(positions);
  check_face_arrays(faces, max_vertices);
  FoundCracks found;
  with_threads(execution.threads, [&] {
    check_layout(faces);
    check_indices(faces.indices, positions.count);
    constexpr u64 welds_in_a_search = 3;
    const bool gpu_is_faster =
        execution.device == Device::automatic &&
        gpu_pays(welds_in_a_search * positions.count, {.tolerance = 1}, cuda::started(execution.cuda_index));
    run(
        execution, gpu_is_faster,
        [&] { found.tolerance = cuda::cracks_from_host(positions, faces, pinches, execution); },
        [&] { found = cpu::search_cracks(positions, faces, pinches, out); });
  });
  return found;
}

Bounds bounds(const View& positions, const Execution& execution) {
  check_positions(positions);
  Bounds result;
  find_bounds(positions, {nullptr, 1, positions.count}, execution, &result);
  return result;
}

std::vector<Bounds> detail::bounds_of_groups(const View& positions, const u64* first_offset, std::size_t offset_count,
                                             const Execution& execution) {
  const std::span offsets(first_offset, offset_count);
  check_positions(positions);
  check_offsets(offsets, positions.count);
  if (offsets.size() < 2) return {};
  std::vector<Bounds> results(offsets.size() - 1);
  find_bounds(positions, {offsets.data(), results.size(), positions.count}, execution, results.data());
  return results;
}

bool gpu_needs_starting(u64 vertices, const WeldOptions& options) {
  const Execution& execution = options.execution;
  if (execution.device == Device::cpu || cuda::started(execution.cuda_index)) return false;
  return execution.device == Device::cuda || gpu_pays(vertices, options, false);
}

}  // namespace meshweld
