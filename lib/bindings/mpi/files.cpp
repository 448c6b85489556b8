#include "communicator.hpp"
#include "jobs/weld_job.hpp"
#include "meshweld/mpi_file.hpp"

namespace meshweld::mpi {

FileReport weld_file(MPI_Comm communicator, std::span<const std::filesystem::path> inputs,
                     const std::filesystem::path& output, const FileWeldOptions& options) {
  return weld_file_across(Communicator(communicator).transport(), inputs, output, options);
}

}  // namespace meshweld::mpi
