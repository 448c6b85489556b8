// The CPU engine beside meshoptimizer. Both write a remap into memory that is already paged in.
#include <meshoptimizer.h>

#include "bench/bench.hpp"

namespace meshweld::bench {
namespace {

using Welder = std::function<u64(const Workload&, u32*)>;

u64 with_meshoptimizer(const Workload& load, u32* remap) {
  return meshopt_generateVertexRemap(remap, nullptr, load.count, load.bytes.data(), load.count, load.row_size);
}

Welder with_meshweld(unsigned threads) {
  return [threads](const Workload& load, u32* remap) {
    WeldOptions options = load.options;
    options.execution.threads = threads;
    return weld_into(load.vertices(), {remap}, options);
  };
}

void add_one(const std::string& name, const std::string& shape, u64 side, int runs, const Welder& welder) {
  add("cpu/" + name, [=](benchmark::State& state) {
    const Workload& load = workload(shape, side);
    Array<u32> remap(load.count, 0);
    u64 found = 0;
    measure(
        state, 0, runs, [&] { found = welder(load, remap.data()); }, [&] { return load.same_merges(remap, found); });
  });
}

}  // namespace

void add_cpu_benchmarks() {
  benchmark::AddCustomContext("meshoptimizer", std::to_string(MESHOPTIMIZER_VERSION));
  const int slow_runs = grid() > 2000 ? 1 : 5;
  for (const std::string shape : {"coherent", "scattered", "tiles", "normal_uv"}) {
    add_one(shape + "/meshoptimizer", shape, grid(), slow_runs, with_meshoptimizer);
    add_one(shape + "/one_thread", shape, grid(), slow_runs, with_meshweld(1));
    add_one(shape + "/all_threads", shape, grid(), 5, with_meshweld(0));
  }
  add_one("1000_corners/meshoptimizer", "coherent", 13, 2001, with_meshoptimizer);
  add_one("1000_corners/all_threads", "coherent", 13, 2001, with_meshweld(0));
  for (const auto& [corners, side, runs] : {std::tuple{"10k", 41, 1001}, {"100k", 129, 101}, {"1M", 408, 21}}) {
    const std::string name = std::string("normal_uv_") + corners;
    add_one(name + "/meshoptimizer", "normal_uv", side, runs, with_meshoptimizer);
    add_one(name + "/one_thread", "normal_uv", side, runs, with_meshweld(1));
  }
  for (const std::string shape : {"jittered", "jittered_tiles"}) {
    add_one(shape + "/one_thread", shape, grid(), slow_runs, with_meshweld(1));
    add_one(shape + "/all_threads", shape, grid(), 3, with_meshweld(0));
  }
}

}  // namespace meshweld::bench
