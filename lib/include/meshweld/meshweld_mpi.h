/* Welding across ranks, for C99 and later. It is part of meshweld::mpi, and mpi.hpp states the contract. */
#ifndef MESHWELD_MESHWELD_MPI_H
#define MESHWELD_MESHWELD_MPI_H

#include <mpi.h>

#include "meshweld/meshweld.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `ids` and `owned` have room for an entry for each of this rank's positions, which are in host memory; `owned` may be
 * NULL. `count` gets the number of new vertices of all ranks. */
MESHWELD_API meshweld_status meshweld_mpi_weld(MPI_Comm communicator, const meshweld_view* positions, uint64_t* ids,
                                               uint8_t* owned, uint64_t* count, const meshweld_options* options);

MESHWELD_API meshweld_status meshweld_mpi_bounds(MPI_Comm communicator, const meshweld_view* positions,
                                                 meshweld_box* box, const meshweld_options* options);

/* The same for a Fortran program's handle of a communicator. `room` is how many entries `ids` and `owned` have. */
MESHWELD_API meshweld_status meshweld_mpi_weld_f(MPI_Fint communicator, const meshweld_view* positions, uint64_t* ids,
                                                 uint8_t* owned, uint64_t room, uint64_t* count,
                                                 const meshweld_options* options);
MESHWELD_API meshweld_status meshweld_mpi_bounds_f(MPI_Fint communicator, const meshweld_view* positions,
                                                   meshweld_box* box, const meshweld_options* options);

#ifdef __cplusplus
}
#endif

#endif
