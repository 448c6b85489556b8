// Each rank holds one square of a strip, as two triangles. Run it with mpirun.
#include <array>
#include <cstdio>
#include <meshweld/mpi.hpp>

int main(int argc, char** argv) {
  int provided = 0;  // meshweld starts threads, and calls MPI only from the caller's.
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const double left = rank;
  const double right = rank + 1;
  const std::vector<std::array<double, 3>> corners{{left, 0, 0},  {right, 0, 0}, {left, 1, 0},
                                                   {right, 0, 0}, {right, 1, 0}, {left, 1, 0}};
  int status = 0;
  try {
    const meshweld::Vertices own{meshweld::view_of(corners)};
    const meshweld::GlobalWeld weld = meshweld::mpi::weld(MPI_COMM_WORLD, own, {.tolerance = 1e-9});
    const meshweld::Bounds box = meshweld::mpi::bounds(MPI_COMM_WORLD, own.positions);
    if (rank == 0) std::printf("%s vertices, up to x = %g\n", std::to_string(weld.count).c_str(), box.max[0]);
  } catch (const std::exception& error) {
    if (rank == 0) std::fprintf(stderr, "%s\n", error.what());
    status = 1;
  }
  MPI_Finalize();
  return status;
}
