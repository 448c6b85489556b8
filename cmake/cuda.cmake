# Sets MESHWELD_HAS_CUDA, and enables the language if so.
set(MESHWELD_HAS_CUDA OFF)
if(NOT MESHWELD_CUDA)
  return()
endif()

# CUDA 12.8 is the first whose Thrust has all that the engine uses.
find_package(CUDAToolkit 12.8 QUIET)
if(NOT CUDAToolkit_FOUND OR NOT CUDAToolkit_NVCC_EXECUTABLE)
  if(NOT MESHWELD_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "MESHWELD_CUDA is on, but no CUDA Toolkit 12.8 or later was found")
  endif()
  message(STATUS "meshweld: no CUDA Toolkit 12.8 or later, so building for the CPU alone")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
endif()
# Code for 8.0 also runs on 8.6 and 8.9. GPUs not listed compile the PTX when they first use it.
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;90;120-real")
  if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CACHE STRING "CUDA architectures" FORCE)
  endif()
endif()
enable_language(CUDA)
set(MESHWELD_HAS_CUDA ON)
