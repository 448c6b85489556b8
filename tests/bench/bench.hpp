// Benchmarks are named TABLE/CASE/CONTENDER, and scripts/bench turns each case into a ratio.
#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <functional>
#include <span>
#include <string>

#include "meshweld/weld.hpp"
#include "platform/portable.hpp"

namespace meshweld::bench {

/// Interleaved vertices that start with a position, and the weld that they have to give.
struct Workload {
  Array<std::byte> bytes;
  u64 count = 0;
  u32 row_size = 12;
  Scalar type = Scalar::float32;
  WeldOptions options;
  Weld expected;

  /// The vertices, as they would lie at `base`.
  [[nodiscard]] Vertices at(const void* base) const;
  [[nodiscard]] Vertices vertices() const { return at(bytes.data()); }
  /// Whether `remap` merges the same vertices as the expected one, under any numbering.
  [[nodiscard]] bool same_merges(std::span<const u32> remap, u64 found) const;
};

/// The torus's grid: MESHWELD_BENCH_GRID, or 4083, which gives 100M corners.
u64 grid();

/// A named shape of 6 `side`^2 corners. Only the latest is kept, and the reference lasts until another is asked for.
const Workload& workload(const std::string& shape, u64 side = grid());

inline constexpr std::array exact_shapes{"coherent", "scattered", "tiles", "welded", "lattice", "normal_uv", "doubles"};

/// Registers a benchmark whose body calls `measure`.
void add(const std::string& name, const std::function<void(benchmark::State&)>& body);

/// Reports the median wall time of `runs` calls after `warm_ups` others, and fails unless `right` holds afterwards.
void measure(benchmark::State& state, int warm_ups, int runs, const std::function<void()>& call,
             const std::function<bool()>& right);

void add_cpu_benchmarks();
void add_read_benchmarks();
void add_scaling_benchmarks(Device device);
void add_gpu_benchmarks();

}  // namespace meshweld::bench
