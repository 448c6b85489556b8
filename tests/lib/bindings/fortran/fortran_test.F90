! With the argument "gpu" it tests device addresses, and otherwise host arrays. Status 77 means skipped.
program fortran_test
  use, intrinsic :: iso_c_binding
  use meshweld
  implicit none
  real(c_double), target :: points(2, 4) = reshape([3d0, 0d0, 1d0, 5d0, 3d0, 0.01d0, 1d0, 5d0], [2, 4])
  integer(c_int32_t), target :: remap(4), sources(4)
  integer(c_int32_t), target :: faces(3, 3) = reshape([1, 2, 4, 1, 4, 3, 3, 1, 2], [3, 3]), cleaned(3, 3)
  integer :: count, stat
  character(80) :: message
  type(meshweld_box) :: box

  if (command_argument_count() == 0) then
    call test_host_arrays()
    call test_faces()
    call test_repair()
    call test_errors()
  else
    call test_device_addresses()
  end if

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  subroutine test_host_arrays()
    call meshweld_weld(points, remap, count, stat, sources)
    call expect(stat == meshweld_ok .and. count == 3, "an exact weld")
    call expect(all(remap == [1, 2, 3, 2]) .and. all(sources(:3) == [1, 2, 3]), "indices count from 1")
    call meshweld_weld(real(points), remap, count, stat, tolerance=0.1d0, sorted=.true.)
    call expect(count == 2 .and. all(remap == [2, 1, 2, 1]), "floats, a tolerance and sorting")
    call meshweld_weld(points(:, 4:2:-2), remap(1:3:2), count, stat)
    call expect(count == 1 .and. all(remap == 1), "array sections")
    call meshweld_weld(points(:, :0), remap(:0), count, stat)
    call expect(stat == meshweld_ok .and. count == 0, "no points")

    call meshweld_bounds(points, box, stat)
    call expect(all(box%min_index(:2) == minloc(points, 2)) .and. all(box%max_index(:2) == maxloc(points, 2)), "minloc")
    call expect(all(box%max == [3, 5, 0]) .and. box%count == 4, "the box")
    call meshweld_bounds(real(points(:, :0)), box, stat)
    call expect(stat == meshweld_ok .and. all(box%min_index == 0), "an empty box")
  end subroutine

  subroutine test_faces()
    call meshweld_clean_faces(faces, cleaned, count, stat)
    call expect(stat == meshweld_ok .and. count == 3 .and. all(cleaned == faces), "faces that are clean")
    call meshweld_weld(points, remap, count, stat)
    call meshweld_clean_faces(faces, cleaned, count, stat, remap, sources)
    call expect(count == 2 .and. all(cleaned(:, 2) == [3, 1, 2]) .and. all(sources(:2) == [2, 3]), "a collapsed face")
    call meshweld_clean_faces(faces, cleaned, count, stat, remap, drop_duplicates=.true.)
    call expect(count == 1 .and. all(cleaned(:, 1) == [1, 2, 3]), "a duplicate face")
    call meshweld_clean_faces(faces(:, :0), cleaned, count, stat)
    call expect(stat == meshweld_ok .and. count == 0, "no faces")
    call meshweld_clean_faces(faces, cleaned, count, stat, remap(:0), errmsg=message)
    call expect(stat == meshweld_index_out_of_range .and. index(message, "face 1 ") == 1, "a missing point")
    call meshweld_clean_faces(faces, cleaned(:, :2), count, stat)
    call expect(stat == meshweld_invalid_argument, "too little room")
  end subroutine

  subroutine test_repair()
    real(c_float), parameter :: corners(3, 4) = reshape([0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1], [3, 4])
    integer(c_int32_t), parameter :: three_sides(3, 3) = reshape([1, 2, 4, 2, 3, 4, 3, 1, 4], [3, 3])
    real(c_float), allocatable :: new_points(:, :)
    real(c_double), allocatable :: new_doubles(:, :)
    integer(c_int32_t), allocatable :: new_triangles(:, :)
    logical :: solid
    call meshweld_repair(corners, three_sides, new_points, new_triangles, stat, solid=solid)
    call expect(stat == meshweld_ok .and. .not. solid .and. all(new_triangles == three_sides), "a hole stays")
    call meshweld_repair(dble(corners), three_sides, new_doubles, new_triangles, stat, "all", solid)
    call expect(solid .and. size(new_triangles, 2) == 4 .and. all(nint(new_doubles) == nint(corners)), "it is filled")
    call meshweld_repair(corners, three_sides, new_points, new_triangles, stat, "some")
    call expect(stat == meshweld_invalid_argument, "a bad choice")
  end subroutine

  subroutine test_errors()
    call meshweld_weld(points, remap(:3), count, stat, errmsg=message)
    call expect(stat == meshweld_invalid_argument .and. index(message, "an entry for each") > 0, "a short remap")
    call meshweld_weld(transpose(points), remap, count, stat, errmsg=message)
    call expect(message == "positions must have 2 or 3 components", "points as rows")
    call meshweld_bounds(meshweld_device_points(c_loc(points), 4, 2, c_double), box, stat)
    call expect(stat == meshweld_invalid_argument .or. stat == meshweld_no_device, "a host address as a device's")
  end subroutine

  subroutine test_device_addresses()
    character(1) :: required
#ifdef HAS_CUDA
    interface
      integer(c_int) function allocate_on_device(address, bytes) bind(c, name="cudaMalloc")
        import
        type(c_ptr), intent(out) :: address
        integer(c_size_t), value :: bytes
      end function
      integer(c_int) function copy(to, from, bytes, direction) bind(c, name="cudaMemcpy")
        import
        type(c_ptr), value :: to, from
        integer(c_size_t), value :: bytes
        integer(c_int), value :: direction
      end function
    end interface
    integer(c_int), parameter :: either_way = 4
    type(c_ptr) :: there, remap_there, sources_there, faces_there, cleaned_there

    if (allocate_on_device(there, c_sizeof(points)) == 0) then
      call expect(allocate_on_device(remap_there, c_sizeof(remap)) == 0, "cudaMalloc")
      call expect(allocate_on_device(sources_there, c_sizeof(sources)) == 0, "cudaMalloc")
      call expect(copy(there, c_loc(points), c_sizeof(points), either_way) == 0, "cudaMemcpy")
      call meshweld_weld(meshweld_device_points(there, 4, 2, c_double), remap_there, count, stat, sources_there, 0.1d0)
      call expect(copy(c_loc(remap), remap_there, c_sizeof(remap), either_way) == 0, "cudaMemcpy")
      call expect(copy(c_loc(sources), sources_there, c_sizeof(sources), either_way) == 0, "cudaMemcpy")
      call expect(count == 2 .and. all(remap == [1, 2, 1, 2]) .and. all(sources(:2) == [1, 2]), "a weld on the device")
      call meshweld_bounds(meshweld_device_points(there, 4, 2, c_double), box, stat)
      call expect(all(box%min_index(:2) == [2, 1]) .and. all(box%max_index(:2) == [1, 2]), "bounds on the device")

      call expect(allocate_on_device(faces_there, c_sizeof(faces)) == 0, "cudaMalloc")
      call expect(allocate_on_device(cleaned_there, c_sizeof(faces)) == 0, "cudaMalloc")
      call expect(copy(faces_there, c_loc(faces), c_sizeof(faces), either_way) == 0, "cudaMemcpy")
      call meshweld_weld(meshweld_device_points(there, 4, 2, c_double), remap_there, count, stat)
      call meshweld_clean_faces(meshweld_device_faces(faces_there, 3), cleaned_there, count, stat, remap_there, 4, &
                                drop_duplicates=.true.)
      call expect(copy(c_loc(cleaned), cleaned_there, c_sizeof(cleaned), either_way) == 0, "cudaMemcpy")
      call expect(count == 1 .and. all(cleaned(:, 1) == [1, 2, 3]), "faces on the device")
      return
    end if
#endif
    call get_environment_variable("MESHWELD_REQUIRE_GPU", required)
    call expect(required /= "1", "no usable CUDA GPU")
    stop 77
  end subroutine

end program
