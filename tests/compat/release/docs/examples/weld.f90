! Welds two triangles that nearly share an edge, and finds the highest vertex.
program example
  use meshweld
  implicit none
  real :: points(3, 6) = reshape([0., 0., 0., 1., 0., 0., 0., 1., 0., 1., 0., 0., 1., 2., 0., 0., 1., 1e-7], [3, 6])
  real, allocatable :: vertices(:, :)
  integer :: remap(6), sources(6), count, stat
  character(200) :: message
  type(meshweld_box) :: box

  call meshweld_weld(points, remap, count, stat, sources=sources, tolerance=1d-6, errmsg=message)
  if (stat /= meshweld_ok) error stop trim(message)
  allocate (vertices, source=points(:, sources(:count)))
  call meshweld_bounds(vertices, box, stat)
  print '(i0, " vertices; the highest is number ", i0)', count, box%max_index(2)
end program
