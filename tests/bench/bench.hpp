// Benchmarks are named TABLE/CASE/CONTENDER, and scripts/bench turns each case into a ratio.
#pragma once

#include <benchmark/benchmark.h>

#include <chrono>
#include <functional>
#include <span>
#include <string>
#include <vector>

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
  /// A copy of some rows.
  [[nodiscard]] Workload stretch(u64 first, u64 length) const;
  /// Whether `remap` merges the same vertices as the expected one, under any numbering.
  [[nodiscard]] bool same_merges(std::span<const u32> remap, u64 found) const;
};

/// The torus's grid: MESHWELD_BENCH_GRID, or 4083, which gives 100M corners.
u64 grid();

enum class Rows { floats, doubles, normal_and_uv };

struct Shape {
  /// A folder of meshes, or coherent, scattered, tiles or lattice. The first three may follow "jittered_".
  std::string points;
  u64 side = grid();  ///< It has 6 `side`^2 corners.
  Rows rows = Rows::floats;
  double tolerance = 0;

  bool operator==(const Shape&) const = default;
  /// Such as "scan, 10M".
  [[nodiscard]] std::string name() const;
};

/// Five times the jitter, and a twenty-thousandth of a real mesh.
inline constexpr double usual_tolerance = 5e-5;

/// The folders in MESHWELD_BENCH_MESHES.
std::vector<std::string> real_shapes();

/// The sides that give about so many corners, for those that `grid` allows.
std::vector<u64> sides_for(std::initializer_list<double> corners);

/// Only the latest is kept, and the reference lasts until another is asked for.
const Workload& workload(const Shape& shape);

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
