// The CPU engine beside meshoptimizer. Both write a remap into memory that is already paged in; `weld_structs` also
// allocates its result and copies the vertices. Each run takes the next stretch of a long soup, so that neither the
// cache nor the branch predictor knows its input.
#include <meshoptimizer.h>

#include "bench/bench.hpp"
#include "meshweld/structs.hpp"

namespace meshweld::bench {
namespace {

/// Welds some rows of a workload into a remap that has their size, and returns the new count.
using Welder = std::function<u64(const Workload& load, const std::byte* rows, std::vector<u32>& remap)>;

u64 with_meshoptimizer(const Workload& load, const std::byte* rows, std::vector<u32>& remap) {
  return meshopt_generateVertexRemap(remap.data(), nullptr, remap.size(), rows, remap.size(), load.row_size);
}

Welder with_meshweld(unsigned threads) {
  return [threads](const Workload& load, const std::byte* rows, std::vector<u32>& remap) {
    WeldOptions options = load.options;
    options.execution.threads = threads;
    Vertices vertices = load.at(rows);
    vertices.positions.count = remap.size();
    for (Attribute& attribute : vertices.attributes) attribute.values.count = remap.size();
    return weld_into(vertices, {remap.data()}, options);
  };
}

struct Vertex {
  std::array<float, 3> position;
  std::array<float, 3> normal;
  std::array<float, 2> uv;
};

u64 with_weld_structs(const Workload& /*load*/, const std::byte* rows, std::vector<u32>& remap) {
  const std::span corners(reinterpret_cast<const Vertex*>(rows), remap.size());
  Indexed<Vertex> welded =
      weld_structs<&Vertex::position, &Vertex::normal, &Vertex::uv>(corners, {.execution = {Device::cpu, 0, 1}});
  remap = std::move(welded.indices);
  return welded.vertices.size();
}

void add_one(const Shape& shape, const std::string& contender, const Welder& welder) {
  add("cpu/" + shape.name() + "/" + contender, [=](benchmark::State& state) {
    constexpr u64 side_of_long_soup = 2237;
    constexpr u64 least_runs = 3;
    Shape whole = shape;
    whole.side = std::max(shape.side, std::min(grid(), side_of_long_soup));
    const Workload& load = workload(whole);
    std::vector<u32> remap(std::min(load.count, 6 * shape.side * shape.side));
    const u64 stretches = load.count / remap.size();
    u64 runs = 0;
    u64 first = 0;
    u64 found = 0;
    const auto call = [&] {
      first = runs++ % stretches * remap.size();
      found = welder(load, &load.bytes[first * load.row_size], remap);
    };
    measure(state, 0, static_cast<int>(std::max(stretches, least_runs)), call,
            [&] { return load.stretch(first, remap.size()).same_merges(remap, found); });
  });
}

void add_contest(const Shape& shape) {
  constexpr u64 least_side_for_threads = 400;
  if (shape.tolerance == 0) add_one(shape, "meshoptimizer", with_meshoptimizer);
  add_one(shape, "one_thread", with_meshweld(1));
  if (shape.rows == Rows::normal_and_uv) add_one(shape, "weld_structs", with_weld_structs);
  if (shape.side >= least_side_for_threads) add_one(shape, "all_threads", with_meshweld(0));
}

}  // namespace

void add_cpu_benchmarks() {
  benchmark::AddCustomContext("meshoptimizer", std::to_string(MESHOPTIMIZER_VERSION));
  for (const std::string& folder : real_shapes()) {
    for (const Rows rows : {Rows::floats, Rows::normal_and_uv}) {
      for (const u64 side : sides_for({1e3, 1e4, 1e5, 1e6, 1e7})) add_contest({folder, side, rows});
    }
  }
  constexpr u64 side_of_10_million = 1291;
  const u64 side = std::min(grid(), side_of_10_million);
  for (const char* points : {"scattered", "tiles"}) add_contest({points, side});
  add_contest({"jittered_coherent", side, Rows::floats, usual_tolerance});
}

}  // namespace meshweld::bench
