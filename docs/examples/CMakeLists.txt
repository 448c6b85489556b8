# The examples, as part of meshweld's own build. The folder consumer/ shows a project of your own.
enable_language(C)

function(meshweld_example name source)
  add_executable(example_${name} ${source})
  meshweld_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE meshweld::weld ${ARGN})
  target_compile_options(example_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)  # The library does the work.
endfunction()

meshweld_example(structs structs.cpp)
meshweld_example(c weld.c)
if(MESHWELD_FORTRAN)
  meshweld_example(fortran weld.f90 meshweld::fortran)
endif()
if(MESHWELD_HAS_CUDA)
  meshweld_example(graph graph.cu CUDA::cudart_static)
  meshweld_example(isosurface isosurface.cu CUDA::cudart_static)
endif()

find_package(tinyobjloader REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(gl REQUIRED IMPORTED_TARGET egl glesv2)
meshweld_example(renderer renderer.cpp tinyobjloader::tinyobjloader PkgConfig::gl)

if(MESHWELD_IO)
  meshweld_example(files files.cpp meshweld::io)
  meshweld_example(weld_file weld_file.cpp meshweld::io)
  meshweld_example(document document.cpp meshweld::io)
  meshweld_example(weld_file_c weld_file.c meshweld::io)
  find_package(GTest REQUIRED)
  meshweld_example(golden golden_test.cpp meshweld::io GTest::gmock_main)
endif()
