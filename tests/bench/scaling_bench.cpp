// The tolerance weld at 1M and 10M points, on inputs that make simple methods quadratic.
#include "bench/bench.hpp"
#include "support/shapes.hpp"

namespace meshweld::bench {
namespace {

using test::Hard;

void weld_hard_shape(benchmark::State& state, Hard shape, u64 count, const WeldOptions& options) {
  const auto points = test::hard_points(shape, count);
  const Vertices vertices{test::view_of_rows(points)};
  Array<u32> remap(count, 0);
  u64 found = 0;
  const auto right = [&] {
    switch (shape) {
      case Hard::two_balls: return found == 2;
      case Hard::outlier: return found == count / 2 + 1;
      case Hard::close_grid: return found == count / 2;
      case Hard::row: return found == (options.chain ? 1 : count / 2);
      case Hard::flat_grid:
        return options.chain ? found == 1
                             : remap == weld(vertices, {.tolerance = 1, .execution = {Device::cpu, 0, 1}}).remap;
      default: return found == 1;
    }
  };
  measure(
      state, 0, 3, [&] { found = weld_into(vertices, {remap.data()}, options); }, right);
}

}  // namespace

void add_scaling_benchmarks(Device device) {
  for (std::size_t s = 0; s < test::hard_names.size(); ++s) {
    for (const bool chain : {false, true}) {
      const std::string name = std::string("scaling/") + (device == Device::cpu ? "cpu_" : "gpu_") +
                               test::hard_names[s] + (chain ? "_chain/" : "/");
      for (const u64 millions : {1, 10}) {
        add(name + std::to_string(millions) + "M", [=](benchmark::State& state) {
          weld_hard_shape(state, static_cast<Hard>(s), millions * 1'000'000, {1, chain, Order::first, {device}});
        });
      }
    }
  }
}

}  // namespace meshweld::bench
