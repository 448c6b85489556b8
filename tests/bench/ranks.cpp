// Times `mpi::weld` with one thread on each rank, and prints a line of JSON. Each rank makes only its own vertices.
#include <cstdio>

#include "meshweld/mpi.hpp"
#include "support/shapes.hpp"

namespace meshweld::bench {
namespace {

using test::Float3;

constexpr u64 patch = 100;
constexpr int runs = 5;

struct Shape {
  std::string name;
  u64 patches_across;
  float jitter;

  [[nodiscard]] u64 grid() const { return patches_across * (patch - 1); }
  [[nodiscard]] u64 count() const {
    return name == "tiles" ? patches_across * patches_across * patch * patch : 6 * grid() * grid();
  }

  [[nodiscard]] Float3 vertex(u64 i) const {
    constexpr u64 prime_stride = 1'000'000'007;
    u64 number = test::vertex_of_tiles(patches_across, patch, i);
    if (name != "tiles")
      number =
          test::vertex_of_corner(grid(), name == "scattered" ? i / 3 * prime_stride % (count() / 3) : i / 3, i % 3);
    return test::jittered(test::torus_vertex(grid(), number), jitter, i);
  }
};

/// The median of the slowest rank's times.
template <class Work>
double median_milliseconds(const Work& work) {
  std::array<double, runs> times{};
  for (double& time : times) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    work();
    time = 1000 * (MPI_Wtime() - start);
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  }
  std::ranges::sort(times);
  return times[runs / 2];
}

void measure(const Shape& shape, u64 rank, u64 size) {
  const u64 first = shape.count() * rank / size;
  Array<Float3> own(shape.count() * (rank + 1) / size - first);
  for (u64 k = 0; k < own.size(); ++k) own[k] = shape.vertex(first + k);
  const WeldOptions options{.tolerance = 5.0 * shape.jitter, .execution = {.device = Device::cpu, .threads = 1}};

  GlobalWeld result;
  const double time = median_milliseconds([&] { result = mpi::weld(MPI_COMM_WORLD, {view_of(own)}, options); });
  MPI_Allreduce(MPI_IN_PLACE, &result.bytes_sent, 1, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  // Each rank welds its own vertices and no more, which shows how well the machine itself scales.
  const double plain_time = median_milliseconds([&] { weld({view_of(own)}, options); });
  if (rank != 0) return;
  std::printf("{\"milliseconds\": %g, \"plain_milliseconds\": %g, \"bytes_for_each_vertex\": %g, \"right\": %s}\n",
              time, plain_time, static_cast<double>(result.bytes_sent) / static_cast<double>(shape.count()),
              result.count == shape.grid() * shape.grid() ? "true" : "false");
}

}  // namespace
}  // namespace meshweld::bench

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: meshweld_ranks tiles|coherent|scattered PATCHES_ACROSS JITTER");
  MPI_Init(&argc, &argv);
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  meshweld::bench::measure({argv[1], std::stoull(argv[2]), std::stof(argv[3])}, rank, size);
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
