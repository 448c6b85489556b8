// meshweld-mpi: the weld of the command, by all ranks together. Only the first rank speaks.
#include <csignal>
#include <cstdio>

#include "../commands.hpp"
#include "../console.hpp"
#include "../process.hpp"
#include "meshweld/mpi_file.hpp"

namespace {

using namespace meshweld;
using namespace meshweld::app;

int weld_across_ranks(const Options& options) {
  if (options.command != Command::weld || options.output.empty())
    throw Error(ErrorCode::unsupported, "meshweld-mpi only welds into one file, with -o; meshweld does all else");
  const auto weld = [](std::span<const std::filesystem::path> inputs, const std::string& output,
                       const FileWeldOptions& job) { return mpi::weld_file(MPI_COMM_WORLD, inputs, output, job); };
  return weld_command_with(weld, options);
}

int run_rank(bool speaks, std::span<char*> arguments) {
  try {
    if (!speaks && std::freopen("/dev/null", "w", stdout) == nullptr) return status_error;
    std::optional<Options> options = parse_options(static_cast<int>(arguments.size()), arguments.data(), Program::mpi);
    if (!options) return 0;
    options->quiet = options->quiet || !speaks;
    return run_to_the_end(*options, weld_across_ranks);
  } catch (const std::exception& error) {
    if (speaks) report_failure(error.what());
    return status_error;
  }
}

}  // namespace

int main(int argc, char** argv) {
  prepare_process(std::span(argv, argc));
  int thread_support = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int status = run_rank(rank == 0, std::span(argv, argc));
  std::signal(SIGTERM, SIG_DFL);  // Once one rank has ended with an error, mpirun ends the others, which is no news.
  MPI_Finalize();
  return status;
}
