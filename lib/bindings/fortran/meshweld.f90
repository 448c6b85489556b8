! What the modules meshweld and meshweld_mpi share. It is no part of their interface.
module meshweld_c_interface
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int32_t), parameter :: int32 = 4, uint32 = 5, float32 = 8, float64 = 9, order_sorted = 1, memory_device = 1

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

  interface on_host
    module procedure floats_on_host, doubles_on_host
  end interface

  interface
    type(c_ptr) function c_last_error() bind(c, name="meshweld_last_error")
      import
    end function

    integer(c_size_t) function c_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

contains

  type(request) function request_for(extents, scalar) result(job)
    integer(c_int64_t), intent(in) :: extents(2)
    integer(c_int32_t), intent(in) :: scalar
    job%view = c_view(count=extents(2), type=scalar, components=int(min(extents(1), 4_c_int64_t), c_int32_t))
    job%options%size = c_sizeof(job%options)
  end function

  type(request) function floats_on_host(points) result(job)
    real(c_float), contiguous, target, intent(in) :: points(:, :)
    job = request_for(shape(points, c_int64_t), float32)
    if (size(points, kind=c_int64_t) > 0) job%view%data = c_loc(points)
  end function

  type(request) function doubles_on_host(points) result(job)
    real(c_double), contiguous, target, intent(in) :: points(:, :)
    job = request_for(shape(points, c_int64_t), float64)
    if (size(points, kind=c_int64_t) > 0) job%view%data = c_loc(points)
  end function

  ! As with allocate, `errmsg` is set only on an error.
  subroutine finish(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    character(kind=c_char), pointer :: text(:)
    integer :: k
    stat = status
    if (stat == 0 .or. .not. present(errmsg)) return
    call c_f_pointer(c_last_error(), text, [c_length(c_last_error())])
    errmsg = ""
    do k = 1, min(len(errmsg), size(text))
      errmsg(k:k) = text(k)
    end do
  end subroutine

end module

! The Fortran interface, over the C one. Points are columns, as in points(3, n), and every index counts from 1.
module meshweld
  use, intrinsic :: iso_c_binding
  use meshweld_c_interface
  implicit none
  private
  public :: meshweld_weld, meshweld_bounds, meshweld_box, meshweld_device_points
  public :: meshweld_clean_faces, meshweld_device_faces, meshweld_repair

  ! What `stat` can be; later releases may add values.
  integer, parameter, public :: meshweld_ok = 0, meshweld_invalid_argument = 1, &
                                meshweld_index_out_of_range = 2, meshweld_too_large = 3, &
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

  ! Contiguous faces of 32-bit integers on the current CUDA device, likewise.
  type :: meshweld_device_faces
    type(c_ptr) :: address
    integer(c_int64_t) :: count
    integer :: corners = 3
    type(c_ptr) :: stream = c_null_ptr
  end type

  interface meshweld_clean_faces
    module procedure clean_faces_host, clean_faces_device
  end interface

  interface meshweld_weld
    module procedure weld_float, weld_double, weld_device
  end interface

  interface meshweld_repair
    module procedure repair_float, repair_double
  end interface

  interface meshweld_bounds
    module procedure bounds_float, bounds_double, bounds_device
  end interface

  type, bind(c) :: c_faces
    integer(c_size_t) :: size = 0
    type(c_view) :: indices
    type(c_ptr) :: offsets = c_null_ptr
    integer(c_int64_t) :: offset_count = 0
    type(c_ptr) :: remap = c_null_ptr
    integer(c_int64_t) :: remap_count = 0
    type(c_ptr) :: clusters = c_null_ptr
    integer(c_int64_t) :: cluster_count = 0
    integer(c_int32_t) :: keep_degenerate = 0, drop_duplicates = 0
    type(c_ptr) :: new_indices = c_null_ptr, new_offsets = c_null_ptr
    type(c_ptr) :: face_sources = c_null_ptr, corner_sources = c_null_ptr
  end type

  type, bind(c) :: c_face_counts
    integer(c_int64_t) :: faces = 0, corners = 0, degenerate = 0, duplicates = 0
  end type

  integer(c_int32_t), parameter :: step_repair = 8, step_fill_small_holes = 16, step_fill_all_holes = 32

  type, bind(c) :: c_repair_job
    integer(c_size_t) :: size = 0
    type(c_view) :: positions, faces
    type(c_ptr) :: offsets = c_null_ptr
    integer(c_int64_t) :: offset_count = 0
    integer(c_int32_t) :: steps = step_repair
    type(c_ptr) :: max_gap = c_null_ptr
  end type

  ! The first fields of meshweld_repaired.
  type, bind(c) :: c_repaired
    type(c_view) :: positions
    type(c_ptr) :: attributes, indices, offsets
    integer(c_int64_t) :: face_count
    type(c_ptr) :: remap, face_sources
    integer(c_int64_t) :: counts_of_repair(5)
    real(c_double) :: widest_gap
    integer(c_int64_t) :: counts_of_defects(5)
    real(c_double) :: volume
    integer(c_int32_t) :: solid
  end type

  interface
    integer(c_int) function c_repair(job, repaired, options) bind(c, name="meshweld_repair")
      import
      type(c_repair_job), intent(in) :: job
      type(c_ptr), intent(out) :: repaired
      type(c_options), intent(in) :: options
    end function

    subroutine c_repaired_destroy(repaired) bind(c, name="meshweld_repaired_destroy")
      import
      type(c_ptr), value :: repaired
    end subroutine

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

    integer(c_int) function c_clean_faces(faces, counts, options) bind(c, name="meshweld_clean_faces")
      import
      type(c_faces), intent(in) :: faces
      type(c_face_counts), intent(inout) :: counts
      type(c_options), intent(in) :: options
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
    job = on_host(points)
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
    job = on_host(points)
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
    job = on_host(points)
    call finish(c_bounds(job%view, box, job%options), stat, errmsg)
  end subroutine

  subroutine bounds_double(points, box, stat, errmsg)
    real(c_double), contiguous, target, intent(in) :: points(:, :)
    type(meshweld_box), intent(out) :: box
    integer, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(request) :: job
    job = on_host(points)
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

  ! Welds and repairs triangles(3, m). `fill_holes` is "auto" or "all".
  subroutine repair_float(points, triangles, new_points, new_triangles, stat, fill_holes, solid, errmsg)
    real(c_float), contiguous, target, intent(in) :: points(:, :)
    integer(c_int32_t), intent(in) :: triangles(:, :)
    real(c_float), allocatable, intent(out) :: new_points(:, :)
    integer(c_int32_t), allocatable, intent(out) :: new_triangles(:, :)
    integer, intent(out) :: stat
    character(*), optional, intent(in) :: fill_holes
    logical, optional, intent(out) :: solid
    character(*), optional, intent(inout) :: errmsg
    type(c_repaired), pointer :: repaired
    real(c_float), pointer :: made(:, :)
    call repair_request(on_host(points), triangles, repaired, new_triangles, stat, fill_holes, solid, errmsg)
    if (stat /= meshweld_ok) return
    allocate (new_points(size(points, 1), repaired%positions%count))
    call c_f_pointer(repaired%positions%data, made, shape(new_points))
    if (size(new_points) > 0) new_points(:, :) = made
    call c_repaired_destroy(c_loc(repaired))
  end subroutine

  subroutine repair_double(points, triangles, new_points, new_triangles, stat, fill_holes, solid, errmsg)
    real(c_double), contiguous, target, intent(in) :: points(:, :)
    integer(c_int32_t), intent(in) :: triangles(:, :)
    real(c_double), allocatable, intent(out) :: new_points(:, :)
    integer(c_int32_t), allocatable, intent(out) :: new_triangles(:, :)
    integer, intent(out) :: stat
    character(*), optional, intent(in) :: fill_holes
    logical, optional, intent(out) :: solid
    character(*), optional, intent(inout) :: errmsg
    type(c_repaired), pointer :: repaired
    real(c_double), pointer :: made(:, :)
    call repair_request(on_host(points), triangles, repaired, new_triangles, stat, fill_holes, solid, errmsg)
    if (stat /= meshweld_ok) return
    allocate (new_points(size(points, 1), repaired%positions%count))
    call c_f_pointer(repaired%positions%data, made, shape(new_points))
    if (size(new_points) > 0) new_points(:, :) = made
    call c_repaired_destroy(c_loc(repaired))
  end subroutine

  subroutine repair_request(points, triangles, repaired, new_triangles, stat, fill_holes, solid, errmsg)
    type(request), intent(in) :: points
    integer(c_int32_t), intent(in) :: triangles(:, :)
    type(c_repaired), pointer, intent(out) :: repaired
    integer(c_int32_t), allocatable, intent(out) :: new_triangles(:, :)
    integer, intent(out) :: stat
    character(*), optional, intent(in) :: fill_holes
    logical, optional, intent(out) :: solid
    character(*), optional, intent(inout) :: errmsg
    integer(c_int32_t), allocatable, target :: from_zero(:, :)
    integer(c_int32_t), pointer :: made(:, :)
    type(c_repair_job) :: job
    type(c_options) :: options
    type(c_ptr) :: address
    if (present(fill_holes)) then
      job%steps = 0
      if (fill_holes == "auto") job%steps = step_fill_small_holes
      if (fill_holes == "all") job%steps = step_fill_all_holes
    end if
    if (job%steps == 0 .or. size(triangles, 1) /= 3) then
      stat = meshweld_invalid_argument
      if (present(errmsg)) errmsg = "a repair takes triangles(3, m), and fill_holes of auto or all"
      return
    end if
    allocate (from_zero, source=triangles - 1)
    job%size = c_sizeof(job)
    job%positions = points%view
    job%faces = c_view(count=size(triangles, 2, c_int64_t), type=uint32)
    if (size(from_zero, kind=c_int64_t) > 0) job%faces%data = c_loc(from_zero)
    options = points%options
    options%one_based = 0
    call finish(c_repair(job, address, options), stat, errmsg)
    if (stat /= meshweld_ok) return
    call c_f_pointer(address, repaired)
    allocate (new_triangles(3, repaired%face_count))
    call c_f_pointer(repaired%indices, made, shape(new_triangles))
    if (size(new_triangles) > 0) new_triangles(:, :) = made + 1
    if (present(solid)) solid = repaired%solid /= 0
  end subroutine

  ! Faces are columns, as in faces(3, m). The first `count` columns of `cleaned` are the faces with three different
  ! points or more, sent through `remap` if it is present. New face k is old face sources(k).
  subroutine clean_faces_host(faces, cleaned, count, stat, remap, sources, drop_duplicates, errmsg)
    integer(c_int32_t), contiguous, target, intent(in) :: faces(:, :)
    integer(c_int32_t), contiguous, target, intent(out) :: cleaned(:, :)
    integer, intent(out) :: count, stat
    integer(c_int32_t), contiguous, target, optional, intent(in) :: remap(:)
    integer(c_int32_t), contiguous, target, optional, intent(out) :: sources(:)
    logical, optional, intent(in) :: drop_duplicates
    character(*), optional, intent(inout) :: errmsg
    integer(c_int32_t), target :: no_points(1)
    type(c_faces) :: job
    integer(c_int64_t) :: room
    job%indices = c_view(count=size(faces, 2, c_int64_t), type=int32, components=size(faces, 1, c_int32_t))
    room = size(cleaned, 2, c_int64_t)
    if (present(sources)) room = min(room, size(sources, kind=c_int64_t))
    if (room < job%indices%count .or. size(cleaned, 1) /= size(faces, 1)) then
      count = 0
      stat = meshweld_invalid_argument
      if (present(errmsg)) errmsg = "cleaned and sources need room for each face"
      return
    end if
    if (size(faces, kind=c_int64_t) > 0) then
      job%indices%data = c_loc(faces)
      job%new_indices = c_loc(cleaned)
      if (present(sources)) job%face_sources = c_loc(sources)
    end if
    if (present(remap)) then
      job%remap_count = size(remap, kind=c_int64_t)
      job%remap = c_loc(no_points)  ! An empty array has no address, and a null one would mean no remap.
      if (job%remap_count > 0) job%remap = c_loc(remap)
    end if
    call clean_request(job, c_options(), count, stat, drop_duplicates, errmsg)
  end subroutine

  ! `cleaned`, `remap` and `sources` are the device addresses of 32-bit integers. `remap` has `points` entries.
  subroutine clean_faces_device(faces, cleaned, count, stat, remap, points, sources, drop_duplicates, errmsg)
    type(meshweld_device_faces), intent(in) :: faces
    type(c_ptr), intent(in) :: cleaned
    integer, intent(out) :: count, stat
    type(c_ptr), optional, intent(in) :: remap, sources
    integer, optional, intent(in) :: points
    logical, optional, intent(in) :: drop_duplicates
    character(*), optional, intent(inout) :: errmsg
    type(c_faces) :: job
    if (present(remap) .neqv. present(points)) then
      count = 0
      stat = meshweld_invalid_argument
      if (present(errmsg)) errmsg = "remap and points go together"
      return
    end if
    job%indices = c_view(faces%address, faces%count, int32, int(max(faces%corners, 0), c_int32_t))
    job%new_indices = cleaned
    if (present(remap)) job%remap = remap
    if (present(points)) job%remap_count = max(points, 0)
    if (present(sources)) job%face_sources = sources
    call clean_request(job, c_options(memory=memory_device, stream=faces%stream), count, stat, drop_duplicates, errmsg)
  end subroutine

  subroutine clean_request(job, options, count, stat, drop_duplicates, errmsg)
    type(c_faces), value :: job
    type(c_options), value :: options
    integer, intent(out) :: count, stat
    logical, optional, intent(in) :: drop_duplicates
    character(*), optional, intent(inout) :: errmsg
    type(c_face_counts) :: counts
    count = 0
    if (job%indices%count > huge(1_c_int32_t)) then
      stat = meshweld_too_large
      if (present(errmsg)) errmsg = "there are more faces than a 32-bit integer can number"
      return
    end if
    job%size = c_sizeof(job)
    options%size = c_sizeof(options)
    if (present(drop_duplicates)) job%drop_duplicates = merge(1_c_int32_t, 0_c_int32_t, drop_duplicates)
    call finish(c_clean_faces(job, counts, options), stat, errmsg)
    if (stat == meshweld_ok) count = int(counts%faces)
  end subroutine

  type(request) function on_device(points) result(job)
    type(meshweld_device_points), intent(in) :: points
    job = request_for([int(points%dimensions, c_int64_t), points%count], -1_c_int32_t)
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

end module
