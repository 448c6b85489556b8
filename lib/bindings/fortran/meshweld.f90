! The Fortran interface, over the C one. Points are columns, as in points(3, n), and every index counts from 1.
module meshweld
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: meshweld_weld, meshweld_bounds, meshweld_box, meshweld_device_points

  ! What `stat` can be; later releases may add values.
  integer, parameter, public :: meshweld_ok = 0, meshweld_invalid_argument = 1, meshweld_too_large = 3, &
                                meshweld_no_device = 4, meshweld_device_failure = 5, &
                                meshweld_out_of_device_memory = 6, meshweld_out_of_memory = 100

  ! The box and centroid of the finite points. As with minloc, an index is the first on a tie, and 0 if there is none.
  type, bind(c) :: meshweld_box
    real(c_double) :: min(3) = 0, max(3) = 0, centroid(3) = 0
    integer(c_int64_t) :: min_index(3) = 0, max_index(3) = 0
    integer(c_int64_t) :: count = 0
  end type

  ! Contiguous points on the current CUDA device. A call works on `stream` and waits for it.
  type :: meshweld_device_points
    type(c_ptr) :: address
    integer(c_int64_t) :: count
    integer :: dimensions = 3
    integer :: kind = c_float  ! Or c_double.
    type(c_ptr) :: stream = c_null_ptr
  end type

  interface meshweld_weld
    module procedure weld_float, weld_double, weld_device
  end interface

  interface meshweld_bounds
    module procedure bounds_float, bounds_double, bounds_device
  end interface

  integer(c_int32_t), parameter :: float32 = 8, float64 = 9, order_sorted = 1, memory_device = 1

  type, bind(c) :: c_view
    type(c_ptr) :: data = c_null_ptr
    integer(c_int64_t) :: count = 0
    integer(c_int32_t) :: type = float32, components = 3
    integer(c_size_t) :: stride = 0
  end type

  type, bind(c) :: c_options
    integer(c_size_t) :: size = 0
    real(c_double) :: tolerance = 0
    integer(c_int32_t) :: chain = 0, order = 0
    type(c_ptr) :: attributes = c_null_ptr
    integer(c_size_t) :: attribute_count = 0
    type(c_ptr) :: labels = c_null_ptr
    integer(c_int32_t) :: one_based = 1, memory = 0
    type(c_ptr) :: stream = c_null_ptr, workspace = c_null_ptr
    integer(c_int32_t) :: device = 0, cuda_index = 0
    integer(c_int64_t) :: threads = 0, device_memory_limit = 0
    type(c_funptr) :: on_progress = c_null_funptr
    type(c_ptr) :: progress_context = c_null_ptr
  end type

  ! Points of any kind, ready for the C interface.
  type :: request
    type(c_view) :: view
    type(c_options) :: options
  end type

  interface
    integer(c_int) function c_weld(positions, remap, sources, anchors, count, options) bind(c, name="meshweld_weld")
      import
      type(c_view), intent(in) :: positions
      type(c_ptr), value :: remap, sources, anchors
      integer(c_int64_t), intent(out) :: count
      type(c_options), intent(in) :: options
    end function

    integer(c_int) function c_bounds(positions, box, options) bind(c, name="meshweld_bounds")
      import
      type(c_view), intent(in) :: positions
      type(meshweld_box), intent(inout) :: box
      type(c_options), intent(in) :: options
    end function

    type(c_ptr) function c_last_error() bind(c, name="meshweld_last_error")
      import
    end function

    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  ! remap(i) is the new number of point i. New point k, up to `count`, is old point sources(k).
  subroutine weld_float(points, remap, count, stat, sources, tolerance, sorted, chain, errmsg)
    real(c_float), contiguous, target, intent(in) :: points(:, :)
    integer(c_int32_t), contiguous, intent(out) :: remap(:)
    integer, intent(out) :: count, stat
    integer(c_int32_t), contiguous, optional, intent(out) :: sources(:)
    real(c_double), optional, intent(in) :: tolerance
    logical, optional, intent(in) :: sorted, chain
    character(*), optional, intent(inout) :: errmsg
    type(request) :: job
    job = on_host(shape(points, c_int64_t), float32)
    if (size(points, kind=c_int64_t) > 0) job%view%data = c_loc(points)
    call weld_host(job, remap, count, stat, sources, tolerance, sorted, chain, errmsg)
  end subroutine

  subroutine weld_double(points, remap, count, stat, sources, tolerance, sorted, chain, errmsg)
    real(c_double), contiguous, target, intent(in) :: points(:, :)
    integer(c_int32_t), contiguous, intent(out) :: remap(:)
    integer, intent(out) :: count, stat
    integer(c_int32_t), contiguous, optional, intent(out) :: sources(:)
    real(c_double), optional, intent(in) :: tolerance
    logical, optional, intent(in) :: sorted, chain
    character(*), optional, intent(inout) :: errmsg
    type(request) :: job
    job = on_host(shape(points, c_int64_t), float64)
    if (size(points, kind=c_int64_t) > 0) job%view%data = c_loc(points)
    call weld_host(job, remap, count, stat, sources, tolerance, sorted, chain, errmsg)
  end subroutine

  ! `remap` and `sources` are the device addresses of 32-bit integers, with room for one for each point.
  subroutine weld_device(points, remap, count, stat, sources, tolerance, sorted, chain, errmsg)
    type(meshweld_device_points), intent(in) :: points
    type(c_ptr), intent(in) :: remap
    integer, intent(out) :: count, stat
    type(c_ptr), optional, intent(in) :: sources
    real(c_double), optional, intent(in) :: tolerance
    logical, optional, intent(in) :: sorted, chain
    character(*), optional, intent(inout) :: errmsg
    type(c_ptr) :: tables(2)
    tables = [remap, c_null_ptr]
    if (present(sources)) tables(2) = sources
    call weld_request(on_device(points), tables, count, stat, tolerance, sorted, chain, errmsg)
  end subroutine

  subroutine bounds_float(points, box, stat, errmsg)
    real(c_float), contiguous, target, intent(in) :: points(:, :)
    type(meshweld_box), intent(out) :: box
    integer, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(request) :: job
    job = on_host(shape(points, c_int64_t), float32)
    if (size(points, kind=c_int64_t) > 0) job%view%data = c_loc(points)
    call finish(c_bounds(job%view, box, job%options), stat, errmsg)
  end subroutine

  subroutine bounds_double(points, box, stat, errmsg)
    real(c_double), contiguous, target, intent(in) :: points(:, :)
    type(meshweld_box), intent(out) :: box
    integer, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(request) :: job
    job = on_host(shape(points, c_int64_t), float64)
    if (size(points, kind=c_int64_t) > 0) job%view%data = c_loc(points)
    call finish(c_bounds(job%view, box, job%options), stat, errmsg)
  end subroutine

  subroutine bounds_device(points, box, stat, errmsg)
    type(meshweld_device_points), intent(in) :: points
    type(meshweld_box), intent(out) :: box
    integer, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(request) :: job
    job = on_device(points)
    call finish(c_bounds(job%view, box, job%options), stat, errmsg)
  end subroutine

  type(request) function on_host(extents, scalar) result(job)
    integer(c_int64_t), intent(in) :: extents(2)
    integer(c_int32_t), intent(in) :: scalar
    job%view = c_view(count=extents(2), type=scalar, components=int(min(extents(1), 4_c_int64_t), c_int32_t))
    job%options%size = c_sizeof(job%options)
  end function

  type(request) function on_device(points) result(job)
    type(meshweld_device_points), intent(in) :: points
    job = on_host([int(points%dimensions, c_int64_t), points%count], -1_c_int32_t)
    if (points%kind == c_float) job%view%type = float32
    if (points%kind == c_double) job%view%type = float64
    job%view%data = points%address
    job%options%memory = memory_device
    job%options%stream = points%stream
  end function

  subroutine weld_host(job, remap, count, stat, sources, tolerance, sorted, chain, errmsg)
    type(request), intent(in) :: job
    integer(c_int32_t), contiguous, target, intent(out) :: remap(:)
    integer, intent(out) :: count, stat
    integer(c_int32_t), contiguous, target, optional, intent(out) :: sources(:)
    real(c_double), optional, intent(in) :: tolerance
    logical, optional, intent(in) :: sorted, chain
    character(*), optional, intent(inout) :: errmsg
    type(c_ptr) :: tables(2)
    integer(c_int64_t) :: room
    tables = c_null_ptr
    room = size(remap, kind=c_int64_t)
    if (present(sources)) room = min(room, size(sources, kind=c_int64_t))
    if (room < job%view%count) then
      count = 0
      stat = meshweld_invalid_argument
      if (present(errmsg)) errmsg = "remap and sources need an entry for each point"
      return
    end if
    if (room > 0) tables(1) = c_loc(remap)
    if (room > 0 .and. present(sources)) tables(2) = c_loc(sources)
    call weld_request(job, tables, count, stat, tolerance, sorted, chain, errmsg)
  end subroutine

  subroutine weld_request(job, tables, count, stat, tolerance, sorted, chain, errmsg)
    type(request), intent(in) :: job
    type(c_ptr), intent(in) :: tables(2)
    integer, intent(out) :: count, stat
    real(c_double), optional, intent(in) :: tolerance
    logical, optional, intent(in) :: sorted, chain
    character(*), optional, intent(inout) :: errmsg
    type(c_options) :: options
    integer(c_int64_t) :: found
    count = 0
    if (job%view%count > huge(1_c_int32_t)) then
      stat = meshweld_too_large
      if (present(errmsg)) errmsg = "there are more points than a 32-bit integer can number"
      return
    end if
    options = job%options
    if (present(tolerance)) options%tolerance = tolerance
    if (present(sorted)) options%order = merge(order_sorted, 0_c_int32_t, sorted)
    if (present(chain)) options%chain = merge(1_c_int32_t, 0_c_int32_t, chain)
    call finish(c_weld(job%view, tables(1), tables(2), c_null_ptr, found, options), stat, errmsg)
    if (stat == meshweld_ok) count = int(found)
  end subroutine

  ! As with allocate, `errmsg` is set only on an error.
  subroutine finish(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    character(kind=c_char), pointer :: text(:)
    integer :: k
    stat = status
    if (stat == meshweld_ok .or. .not. present(errmsg)) return
    call c_f_pointer(c_last_error(), text, [c_length(c_last_error())])
    errmsg = ""
    do k = 1, min(len(errmsg), size(text))
      errmsg(k:k) = text(k)
    end do
  end subroutine

end module
