#pragma once

#include <mpi.h>

#include "meshweld/ranks.hpp"

// Welding across the ranks of an MPI program. Link `meshweld::mpi`.
//
// Every call is collective, and talks over a duplicate of the communicator. Only the calling thread calls MPI. If a
// call fails on one rank, it throws on all, with the code and the message of the lowest rank that failed.
namespace meshweld::mpi {

/// Each rank passes its own vertices, or none. All pass the same tolerance, and those with vertices the same types and
/// attributes. `execution` is each rank's own, so each can use its GPU. Labels, `chain` and `Order::sorted` throw
/// `unsupported`.
MESHWELD_API GlobalWeld weld(MPI_Comm communicator, const Vertices& vertices, const WeldOptions& options = {});

/// The box of all ranks' positions, whose rows count in rank order. The last digits of the centroid depend on how they
/// are spread over the ranks.
MESHWELD_API Bounds bounds(MPI_Comm communicator, const View& positions, const Execution& execution = {});

}  // namespace meshweld::mpi
