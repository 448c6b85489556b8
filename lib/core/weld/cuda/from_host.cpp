// The GPU engine for host arrays: send, run, fetch.
#include "weld/cuda/entry.hpp"
#include "weld/cuda/kernels.hpp"
#include "weld/cuda/staging.hpp"

namespace meshweld::cuda {
namespace {

/// One call's device, memory and stream. All memory is released when the call ends.
class Call {
 public:
  explicit Call(const Execution& execution) : scope_(execution.cuda_index), pool_(execution.device_memory_limit) {}

  Queue queue() { return {pool_, cudaStreamPerThread}; }

  template <class T>
  T* room(u64 count) {
    return static_cast<T*>(pool_.take(count * sizeof(T)));
  }

  View send(const View& host) {
    auto* data = room<std::byte>(host.count * host.row_size());
    upload(host, data);
    return {data, host.count, host.type, host.components};
  }

  template <class T>
  const T* send(const T* host, u64 count) {
    return host != nullptr ? static_cast<const T*>(send(view_of(host, count, 1)).data) : nullptr;
  }

  template <class T>
  std::span<const T> send(std::span<const T> host) {
    return host.empty() ? host : std::span(send(host.data(), host.size()), host.size());
  }

  FaceView send(const FaceView& host) { return {send(host.indices), send(host.offsets), host.arity}; }

 private:
  DeviceScope scope_;
  Pool pool_;
};

}  // namespace

u32 weld_from_host(const Vertices& vertices, const WeldBuffers& out, const WeldOptions& options) {
  Call call(options.execution);
  const u64 count = vertices.positions.count;
  const auto room_for = [&](const u32* host) { return host != nullptr ? call.room<u32>(count) : nullptr; };
  const WeldBuffers tables{room_for(out.remap), room_for(out.sources), room_for(out.anchors)};
  Vertices sent{in_stage(0.5, [&] { return call.send(vertices.positions); }), {}, call.send(vertices.labels, count)};
  for (const Attribute& a : vertices.attributes) {
    if (a.match != Match::ignore || options.order == Order::sorted)
      sent.attributes.push_back({call.send(a.values), a.match, a.tolerance});
  }

  const u32 found = in_stage(0.5, [&] { return run_weld(call.queue(), sent, tables, options); });
  call.queue().wait();
  download(tables.remap, count * sizeof(u32), out.remap);
  if (out.sources != nullptr) download(tables.sources, found * sizeof(u32), out.sources);
  if (out.anchors != nullptr) download(tables.anchors, found * sizeof(u32), out.anchors);
  return found;
}

u32 normals_from_host(const View& positions, const FaceView& faces, const NormalBuffers& out,
                      const NormalOptions& options) {
  Call call(options.execution);
  const u64 corners = faces.indices.size();
  const u64 room = positions.count + corners;
  const FaceView sent_faces = call.send(faces);
  const NormalOptions sent_options{options.angle, call.send(options.clusters), call.send(options.groups)};
  const NormalBuffers tables{call.room<u32>(corners), call.room<float>(3 * room), call.room<u32>(room)};

  const u32 count = run_find_normals(call.queue(), call.send(positions), sent_faces, tables, sent_options);
  call.queue().wait();
  download(tables.normals, 3 * sizeof(float) * count, out.normals);
  download(tables.sources, sizeof(u32) * count, out.sources);
  download(tables.indices, sizeof(u32) * corners, out.indices);
  return count;
}

double cracks_from_host(const View& positions, const FaceView& faces, const PinchTest& pinches,
                        const Execution& execution) {
  Call call(execution);
  const double tolerance = run_search_cracks(call.queue(), call.send(positions), call.send(faces), pinches);
  call.queue().wait();
  return tolerance;
}

void bounds_from_host(const View& positions, const BoundsPlan& plan, const Execution& execution, Bounds* out) {
  Call call(execution);
  const BoundsPlan sent{call.send(plan.offsets, plan.groups + 1), plan.groups, plan.rows};
  auto* results = call.room<Bounds>(plan.groups);
  find_bounds(call.send(positions), sent, results, call.room<std::byte>(bounds_scratch(plan)), call.queue().stream);
  call.queue().wait();
  download(results, plan.groups * sizeof(Bounds), out);
}

}  // namespace meshweld::cuda
