#pragma once

#include "meshweld/mpi.hpp"

namespace meshweld::mpi {

/// Null unless MPI is running, since a conversion would then abort.
MPI_Comm from_fortran(MPI_Fint handle);

/// A duplicate of the caller's communicator, so that no message of ours meets one of theirs.
class Communicator {
 public:
  /// Collective.
  explicit Communicator(MPI_Comm callers);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator() { MPI_Comm_free(&own_); }

  /// It must not outlive this.
  [[nodiscard]] detail::Transport transport() const;

 private:
  MPI_Comm own_ = MPI_COMM_NULL;
};

}  // namespace meshweld::mpi
