# A project of your own, in three ways. Keep the one that suits you.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX C)
enable_testing()

if(MESHWELD_URL)
  include(FetchContent)
  FetchContent_Declare(meshweld GIT_REPOSITORY ${MESHWELD_URL} GIT_TAG main)
  FetchContent_MakeAvailable(meshweld)
elseif(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/meshweld)
  add_subdirectory(meshweld)
else()
  find_package(meshweld REQUIRED COMPONENTS io)
endif()

add_executable(structs ../structs.cpp)
target_link_libraries(structs PRIVATE meshweld::weld)

add_executable(weld_c ../weld.c)
target_link_libraries(weld_c PRIVATE meshweld::weld)

if(TARGET meshweld::io)
  add_executable(files ../files.cpp)
  target_link_libraries(files PRIVATE meshweld::io)

  find_package(GTest REQUIRED)
  add_executable(golden_test ../golden_test.cpp)
  target_link_libraries(golden_test PRIVATE meshweld::io GTest::gmock_main)
  add_test(NAME golden_test COMMAND golden_test WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
endif()

if(WITH_FORTRAN)
  enable_language(Fortran)
  find_package(meshweld REQUIRED COMPONENTS fortran)
  add_executable(weld_fortran ../weld.f90)
  target_link_libraries(weld_fortran PRIVATE meshweld::fortran)
endif()

if(WITH_MPI)
  find_package(meshweld REQUIRED COMPONENTS mpi)
  add_executable(weld_mpi ../weld_mpi.cpp)
  target_link_libraries(weld_mpi PRIVATE meshweld::mpi)
endif()
