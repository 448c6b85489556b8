! Welding across ranks. Every call is collective, and an error on one rank is an error on all. `comm` is an integer
! handle; with mpi_f08, pass `comm%mpi_val`.
module meshweld_mpi
  use, intrinsic :: iso_c_binding
  use meshweld, only: meshweld_box
  use meshweld_c_interface
  implicit none
  private
  public :: meshweld_mpi_weld, meshweld_mpi_bounds

  interface meshweld_mpi_weld
    module procedure weld_float, weld_double
  end interface

  interface meshweld_mpi_bounds
    module procedure bounds_float, bounds_double
  end interface

  interface
    integer(c_int) function c_weld(comm, positions, ids, owned, room, count, options) bind(c, name="meshweld_mpi_weld_f")
      import
      integer(c_int), value :: comm
      type(c_view), intent(in) :: positions
      integer(c_int64_t), intent(out) :: ids(*), count
      integer(c_int8_t), intent(out) :: owned(*)
      integer(c_int64_t), value :: room
      type(c_options), intent(in) :: options
    end function

    integer(c_int) function c_bounds(comm, positions, box, options) bind(c, name="meshweld_mpi_bounds_f")
      import
      integer(c_int), value :: comm
      type(c_view), intent(in) :: positions
      type(meshweld_box), intent(inout) :: box
      type(c_options), intent(in) :: options
    end function
  end interface

contains

  ! ids(i) is the number of point i among the `count` new points of all ranks, and owned(i) says whether it is the first
  ! to have it. With `cuda_index`, this rank works on that GPU.
  subroutine weld_float(comm, points, ids, count, stat, owned, tolerance, cuda_index, errmsg)
    integer, intent(in) :: comm
    real(c_float), contiguous, target, intent(in) :: points(:, :)
    integer(c_int64_t), contiguous, intent(out) :: ids(:)
    integer(c_int64_t), intent(out) :: count
    integer, intent(out) :: stat
    logical, optional, intent(out) :: owned(:)
    real(c_double), optional, intent(in) :: tolerance
    integer, optional, intent(in) :: cuda_index
    character(*), optional, intent(inout) :: errmsg
    call weld_request(comm, on_host(points), ids, count, stat, owned, tolerance, cuda_index, errmsg)
  end subroutine

  subroutine weld_double(comm, points, ids, count, stat, owned, tolerance, cuda_index, errmsg)
    integer, intent(in) :: comm
    real(c_double), contiguous, target, intent(in) :: points(:, :)
    integer(c_int64_t), contiguous, intent(out) :: ids(:)
    integer(c_int64_t), intent(out) :: count
    integer, intent(out) :: stat
    logical, optional, intent(out) :: owned(:)
    real(c_double), optional, intent(in) :: tolerance
    integer, optional, intent(in) :: cuda_index
    character(*), optional, intent(inout) :: errmsg
    call weld_request(comm, on_host(points), ids, count, stat, owned, tolerance, cuda_index, errmsg)
  end subroutine

  ! The points of all ranks count in rank order.
  subroutine bounds_float(comm, points, box, stat, errmsg)
    integer, intent(in) :: comm
    real(c_float), contiguous, target, intent(in) :: points(:, :)
    type(meshweld_box), intent(out) :: box
    integer, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(request) :: job
    job = on_host(points)
    call finish(c_bounds(int(comm, c_int), job%view, box, job%options), stat, errmsg)
  end subroutine

  subroutine bounds_double(comm, points, box, stat, errmsg)
    integer, intent(in) :: comm
    real(c_double), contiguous, target, intent(in) :: points(:, :)
    type(meshweld_box), intent(out) :: box
    integer, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(request) :: job
    job = on_host(points)
    call finish(c_bounds(int(comm, c_int), job%view, box, job%options), stat, errmsg)
  end subroutine

  subroutine weld_request(comm, job, ids, count, stat, owned, tolerance, cuda_index, errmsg)
    integer, intent(in) :: comm
    type(request), intent(in) :: job
    integer(c_int64_t), contiguous, intent(out) :: ids(:)
    integer(c_int64_t), intent(out) :: count
    integer, intent(out) :: stat
    logical, optional, intent(out) :: owned(:)
    real(c_double), optional, intent(in) :: tolerance
    integer, optional, intent(in) :: cuda_index
    character(*), optional, intent(inout) :: errmsg
    integer(c_int32_t), parameter :: device_cuda = 2
    integer(c_int8_t), allocatable :: flags(:)
    type(c_options) :: options
    integer(c_int64_t) :: room
    count = 0
    options = job%options
    if (present(tolerance)) options%tolerance = tolerance
    if (present(cuda_index)) then
      options%device = device_cuda
      options%cuda_index = int(cuda_index, c_int32_t)
    end if
    room = size(ids, kind=c_int64_t)
    if (present(owned)) room = min(room, size(owned, kind=c_int64_t))
    allocate (flags(job%view%count), stat=stat)
    if (stat /= 0) then
      room = 0  ! The other ranks have to hear of it.
      allocate (flags(0))
    end if
    call finish(c_weld(int(comm, c_int), job%view, ids, flags, room, count, options), stat, errmsg)
    if (stat == 0 .and. present(owned)) owned(:job%view%count) = flags /= 0
  end subroutine

end module
