// The GPU engine beside the Thrust recipe. Times are wall times up to the count on the host, with pooled memory.
#include "bench/bench.hpp"
#include "bench/recipe.hpp"
#include "mesh/columns.hpp"
#include "meshweld/remap.hpp"
#include "weld/cuda/staging.hpp"

namespace meshweld::bench {
namespace {

/// A workload on the device, and poisoned room for its result.
struct OnDevice {
  const Workload& load;
  cuda::Pool pool{0};
  cuda::Workspace workspace{};
  cuda::DeviceBuffer<std::byte> rows{pool, load.bytes.size()};
  cuda::DeviceBuffer<u32> remap{pool, load.count};
  cuda::DeviceBuffer<u32> sources{pool, load.count};
  u64 found = 0;

  explicit OnDevice(const Workload& workload) : load(workload) {
    cuda::upload({load.bytes.data(), load.count, Scalar::uint8, load.row_size}, rows.data());
    cuda::check(cudaMemset(remap.data(), 0xFF, 4 * load.count));
  }

  [[nodiscard]] Array<u32> fetch_remap() const {
    Array<u32> host(load.count);
    cuda::download(remap.data(), 4 * load.count, host.data());
    return host;
  }
};

std::string name_of(const Shape& shape, const std::string& contender) {
  return "gpu/" + shape.name() + (shape.tolerance != 0 ? ", near/" : "/") + contender;
}

int runs_for(const Shape& shape) { return shape.side < 1000 ? 201 : 7; }

void add_recipe(const Shape& shape) {
  add(name_of(shape, "recipe"), [=](benchmark::State& state) {
    OnDevice d(workload(shape));
    const auto call = [&] {
      d.found = thrust_recipe({d.pool, nullptr}, d.rows.data(), d.load.count, d.load.row_size, d.remap.data());
    };
    measure(state, 1, runs_for(shape), call, [&] {
      if (d.load.options.tolerance == 0) return d.load.same_merges(d.fetch_remap(), d.found);
      return d.fetch_remap() == weld(d.load.vertices(), {.order = Order::sorted, .execution = {Device::cpu}}).remap;
    });
  });
}

void add_weld(const Shape& shape, const std::string& contender, WeldOptions options) {
  add(name_of(shape, contender), [=](benchmark::State& state) mutable {
    OnDevice d(workload(shape));
    options.tolerance = d.load.options.tolerance;
    const auto call = [&] {
      d.found = cuda::weld_into(d.load.at(d.rows.data()), {d.remap.data(), d.sources.data()}, d.workspace, options);
    };
    measure(state, 1, runs_for(shape), call, [&] {
      return options.order == Order::first ? d.fetch_remap() == d.load.expected.remap
                                           : d.load.same_merges(d.fetch_remap(), d.found);
    });
    state.counters["scratch_bytes_per_corner"] = double(d.workspace.bytes()) / double(d.load.count);
  });
}

/// The search for a tolerance on a soup, and the weld with it.
void add_automatic(const Shape& shape) {
  add(name_of(shape, "auto"), [=](benchmark::State& state) {
    OnDevice d(workload(shape));
    const cuda::DeviceBuffer<u32> indices(d.pool, d.load.count);
    cuda::upload(view_of(counting(d.load.count)), indices.data());
    const Vertices soup = d.load.at(d.rows.data());
    const auto call = [&] {
      const double tolerance = cuda::crack_tolerance(soup.positions, {{indices.data(), d.load.count}}, d.workspace);
      d.found = cuda::weld_into(soup, {d.remap.data(), d.sources.data()}, d.workspace, {tolerance});
    };
    measure(state, 1, 7, call, [&] { return d.fetch_remap() == d.load.expected.remap; });
    state.counters["scratch_bytes_per_corner"] = double(d.workspace.bytes()) / double(d.load.count);
  });
}

/// The weld, its positions and their normals.
void add_normals(const Shape& shape) {
  add(name_of(shape, "normals"), [=](benchmark::State& state) {
    OnDevice d(workload(shape));
    constexpr double angle = 30;
    const u64 corners = d.load.count;
    const u64 room = corners + d.load.expected.sources.size();
    const cuda::DeviceBuffer<float> welded(d.pool, 3 * corners);
    const cuda::DeviceBuffer<float> vertices(d.pool, 3 * room);
    const cuda::DeviceBuffer<float> normals(d.pool, 3 * room);
    const cuda::DeviceBuffer<u32> copied(d.pool, room);
    const Vertices soup = d.load.at(d.rows.data());
    const auto call = [&] {
      const u64 count = cuda::weld_into(soup, {d.remap.data(), d.sources.data()}, d.workspace);
      cuda::gather(soup.positions, {d.sources.data(), count}, welded.data(), 0, d.workspace);
      const View positions = view_of(welded.data(), count, 3);
      const NormalBuffers out{d.remap.data(), normals.data(), copied.data()};
      d.found = cuda::find_normals_into(positions, {{d.remap.data(), corners}}, out, d.workspace, {angle});
      if (d.found != count) cuda::gather(positions, {copied.data(), d.found}, vertices.data(), 0, d.workspace);
    };
    measure(state, 1, 7, call, [&] {
      Array<float> found(3 * d.found);
      cuda::download(normals.data(), sizeof(float) * found.size(), found.data());
      Array<float> points(3 * d.load.expected.sources.size());
      gather(d.load.vertices().positions, d.load.expected.sources, points.data());
      const VertexNormals expected =
          find_normals(view_of(points.data(), points.size() / 3, 3), {d.load.expected.remap}, {angle});
      return found == expected.normals && d.fetch_remap() == expected.indices;
    });
    state.counters["scratch_bytes_per_corner"] = double(d.workspace.bytes()) / double(corners);
  });
}

void add_bounds() {
  // A copy of half the positions moves as many bytes as reading all of them.
  add("gpu/bounds/copy", [](benchmark::State& state) {
    OnDevice d(workload({"coherent"}));
    const cuda::DeviceBuffer<std::byte> copy(d.pool, d.load.bytes.size() / 2);
    const auto call = [&] {
      cudaMemcpy(copy.data(), d.rows.data(), d.load.bytes.size() / 2, cudaMemcpyDeviceToDevice);
      cudaDeviceSynchronize();
    };
    measure(state, 1, 21, call, [&] { return cuda::Queue{d.pool, nullptr}.read(copy.data() + 2) == d.load.bytes[2]; });
  });
  add("gpu/bounds/meshweld", [](benchmark::State& state) {
    OnDevice d(workload({"coherent"}));
    Bounds box;
    measure(
        state, 1, 21, [&] { box = cuda::bounds(d.load.at(d.rows.data()).positions, d.workspace); },
        [&] { return box == bounds(d.load.vertices().positions); });
  });
}

void add_host_arrays() {
  add("gpu/host_arrays/pinned_copies", [](benchmark::State& state) {
    OnDevice d(workload({"coherent"}));
    void* pinned = nullptr;
    cuda::check(cudaMallocHost(&pinned, d.load.bytes.size()));
    const auto call = [&] {
      cuda::check(cudaMemcpy(d.rows.data(), pinned, d.load.bytes.size(), cudaMemcpyHostToDevice));
      cuda::check(cudaMemcpy(pinned, d.remap.data(), 4 * d.load.count, cudaMemcpyDeviceToHost));
    };
    measure(state, 1, 7, call, [&] { return *static_cast<u32*>(pinned) == no_index; });
    cuda::check(cudaFreeHost(pinned));
  });
  add("gpu/host_arrays/meshweld", [](benchmark::State& state) {
    const Workload& load = workload({"coherent"});
    Array<u32> remap(load.count, 0);
    measure(
        state, 1, 7, [&] { weld_into(load.vertices(), {remap.data()}, {.execution = {Device::cuda}}); },
        [&] { return remap == load.expected.remap; });
  });
}

/// Host arrays, with room on the GPU for about a third of what the whole weld takes.
void add_too_large(const std::string& points) {
  constexpr u64 device_bytes_for_each_corner = 10;
  for (const Device device : {Device::cpu, Device::cuda}) {
    add("too_large/" + points + (device == Device::cpu ? "/cpu" : "/in_parts"), [=](benchmark::State& state) {
      const Workload& load = workload({points});
      Array<u32> remap(load.count, 0);
      const Execution execution{.device = device, .device_memory_limit = device_bytes_for_each_corner * load.count};
      measure(
          state, 1, 7, [&] { weld_into(load.vertices(), {remap.data()}, {.execution = execution}); },
          [&] { return remap == load.expected.remap; });
    });
  }
}

void add_exact_welds(const Shape& shape) {
  add_recipe(shape);
  add_weld(shape, "first", {});
  add_weld(shape, "sorted", {.order = Order::sorted});
}

void add_near_welds(const std::string& points, u64 side) {
  const Shape shape{points, side, Rows::floats, usual_tolerance};
  add_recipe(shape);
  add_weld(shape, "tolerance", {});
  if (points.starts_with("jittered_")) add_weld(shape, "chain", {.chain = true});
  if (points == "jittered_coherent") add_automatic(shape);
}

}  // namespace

void add_gpu_benchmarks() {
  for (const std::string& folder : real_shapes()) {
    for (const u64 side : sides_for({1e5, 1e6, 1e7, 1e8})) {
      add_exact_welds({folder, side});
      add_normals({folder, side});
      add_near_welds(folder, side);
    }
    add_exact_welds({folder, grid(), Rows::normal_and_uv});
  }
  for (const char* points : {"coherent", "scattered", "tiles", "lattice"}) add_exact_welds({points});
  add_normals({"lattice"});
  add_exact_welds({"coherent", grid(), Rows::doubles});
  for (const char* points : {"jittered_coherent", "jittered_tiles"}) add_near_welds(points, grid());
  add_bounds();
  add_host_arrays();
  for (const char* points : {"coherent", "tiles"}) add_too_large(points);
}

}  // namespace meshweld::bench
