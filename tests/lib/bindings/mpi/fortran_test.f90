! Rank r has the points r and r + 1 of a line, the second a little off.
program fortran_test
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use meshweld, only: meshweld_box, meshweld_ok, meshweld_invalid_argument
  use meshweld_mpi
  implicit none
  real(c_double) :: points(3, 2)
  integer(c_int64_t) :: ids(2), count
  logical :: owned(2)
  type(meshweld_box) :: box
  integer :: rank, ranks, stat, comm
  character(100) :: errmsg

  points = 0
  call meshweld_mpi_weld(0, points, ids, count, stat)
  if (stat /= meshweld_invalid_argument) error stop "a call before MPI has started"

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  comm = MPI_COMM_WORLD%mpi_val
  points = 0
  points(1, :) = [rank + 0.0d0, rank + 1.001d0]

  call meshweld_mpi_weld(comm, points, ids, count, stat, owned, tolerance=0.01d0)
  if (stat /= meshweld_ok .or. count /= ranks + 1) error stop "the count of a weld"
  if (any(ids /= [rank + 1, rank + 2])) error stop "the ids"
  if (any(owned .neqv. [rank == 0, .true.])) error stop "the owners"

  call meshweld_mpi_weld(comm, real(points(:, :min(rank, 2)), c_float), ids, count, stat)
  if (stat /= meshweld_ok .or. count /= max(2*ranks - 3, 0)) error stop "an exact weld with an empty rank"

  call meshweld_mpi_bounds(comm, points, box, stat)
  if (stat /= meshweld_ok .or. box%count /= 2*ranks .or. box%max_index(1) /= 2*ranks) error stop "the bounds"

  call meshweld_mpi_weld(comm, points, ids(:merge(1, 2, rank == 1)), count, stat, errmsg=errmsg)
  if (stat /= meshweld_invalid_argument .or. index(errmsg, "an entry for each") == 0) error stop "an error on one rank"
  call MPI_Finalize()
end program
