#pragma once

#include "meshweld/mpi.hpp"
#include "meshweld/weld_file.hpp"

// Link `meshweld::mpi`, from a build that has `meshweld::io` too.
namespace meshweld::mpi {

/// `weld_file` by all ranks together, with the same bytes. All pass the same paths and options, and see the same files.
/// Each reads its share, and all write the one output. `memory_limit` and `execution` are for each rank. Only the
/// report of rank 0 tells of what the output loses.
MESHWELD_API FileReport weld_file(MPI_Comm communicator, std::span<const std::filesystem::path> inputs,
                                  const std::filesystem::path& output, const FileWeldOptions& options = {});

}  // namespace meshweld::mpi
