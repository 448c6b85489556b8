find_package(TBB 2021 REQUIRED)

function(meshweld_library name)
  add_library(meshweld_${name} ${ARGN})
  add_library(meshweld::${name} ALIAS meshweld_${name})
  meshweld_configure(meshweld_${name})
  set_target_properties(meshweld_${name} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION 0)
  target_include_directories(meshweld_${name} PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
                                                     "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endfunction()

file(GLOB weld_sources CONFIGURE_DEPENDS src/core/*.cpp src/cpu/*.cpp src/mesh/*.cpp)
meshweld_library(weld ${weld_sources})
target_link_libraries(meshweld_weld PRIVATE TBB::tbb)
set_source_files_properties(src/core/dispatch.cpp PROPERTIES COMPILE_DEFINITIONS MESHWELD_VERSION="${PROJECT_VERSION}")

if(MESHWELD_HAS_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS src/cuda/*.cu src/cuda/*.cpp)
  list(FILTER cuda_sources EXCLUDE REGEX "/absent\\.cpp$")
  target_sources(meshweld_weld PRIVATE ${cuda_sources})
  target_link_libraries(meshweld_weld PRIVATE CUDA::cudart_static)
else()
  target_sources(meshweld_weld PRIVATE src/cuda/absent.cpp)
endif()

if(MESHWELD_IO)
  include(src/io/sources.cmake)
endif()
