# meshweld::weld: this folder and the C interface, with the pages of this system, the threads that are at hand, and the
# GPU engine.
meshweld_sources(sources . EXCEPT platform/system weld/cuda)
list(APPEND sources platform/system/limits.cpp ../bindings/c/meshweld.cpp ../bindings/c/repair.cpp)
if(WIN32)
  list(APPEND sources platform/system/pages_windows.cpp)
else()
  list(APPEND sources platform/system/pages_posix.cpp)
endif()

find_package(TBB 2021 QUIET)
if(TBB_FOUND)
  list(APPEND sources platform/system/workers_tbb.cpp)
  set(weld_links TBB::tbb)
  get_target_property(tbb_file TBB::tbb LOCATION)
  cmake_path(GET tbb_file PARENT_PATH tbb_folder)
  set(weld_link_flags "-L${tbb_folder} -ltbb")  # For pkg-config.
else()
  message(STATUS "meshweld: no oneTBB 2021 or later, so using standard threads")
  find_package(Threads REQUIRED)
  list(APPEND sources platform/system/workers_standard.cpp)
  set(weld_links Threads::Threads)
  set(weld_link_flags -pthread)
endif()

# The GPU engine and its stand-in are compiled apart, so that all else is the same with and without CUDA.
function(meshweld_engine name)
  add_library(${name} OBJECT ${ARGN})
  meshweld_configure_library(${name} cxx_std_20)
  meshweld_use_private_headers(${name})
endfunction()
meshweld_engine(meshweld_no_gpu_objects weld/cuda/absent.cpp)
set(engine meshweld_no_gpu_objects)
set(engine_links "")
set(engine_link_flags "")
if(MESHWELD_HAS_CUDA)
  set(engine meshweld_gpu_objects)
  set(engine_links CUDA::cudart_static)
  set(engine_link_flags "-L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -ldl -lrt -pthread")
  meshweld_sources(engine_sources weld/cuda EXCEPT weld/cuda/absent.cpp)
  meshweld_unite(engine_sources gpu .)
  meshweld_engine(${engine} ${engine_sources})
  target_link_libraries(${engine} PRIVATE ${engine_links})
endif()

# A user who has chosen a standard keeps it. One who has not gets C++20, which the other headers need.
set(users_standard "$<IF:$<BOOL:$<TARGET_PROPERTY:CXX_STANDARD>>,cxx_std_17,cxx_std_20>")
# A static link takes only the objects that it calls, so the weld itself stays in small ones.
# {fmt} 8 does not take its full header after a message has been made from a string.
meshweld_unite(sources weld . APART base/message.cpp platform/parallel.cpp platform/system weld)
meshweld_library(weld SOURCES ${sources} LINKS ${weld_links} STANDARD ${users_standard}
                 ENGINE $<TARGET_OBJECTS:${engine}> ENGINE_LINKS ${engine_links})
set_source_files_properties(weld/dispatch.cpp PROPERTIES COMPILE_DEFINITIONS MESHWELD_VERSION="${PROJECT_VERSION}")
if(MESHWELD_SANITIZE MATCHES thread)
  # oneTBB's own handovers are invisible to the sanitizer, so its file declares them instead. The counter that hands out
  # tasks would order them, and hide their races.
  set_source_files_properties(platform/system/workers_tbb.cpp platform/parallel.cpp
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize=thread)
endif()

# What an installation gives as meshweld::weld to a user who wants no GPU code, or has no CUDA Toolkit.
if(MESHWELD_HAS_CUDA AND MESHWELD_INSTALL AND NOT BUILD_SHARED_LIBS)
  add_library(meshweld_weld_cpu $<TARGET_OBJECTS:meshweld_weld_objects> $<TARGET_OBJECTS:meshweld_no_gpu_objects>)
  meshweld_configure_library(meshweld_weld_cpu ${users_standard})
  target_link_libraries(meshweld_weld_cpu PRIVATE ${weld_links})
  meshweld_publish(weld_cpu)
  set_target_properties(meshweld_weld_cpu PROPERTIES EXPORT_NAME weld)
endif()

# Only on Windows do a static and a shared library need different objects.
include(GenerateExportHeader)
set(exporter meshweld_weld_objects)
if(WIN32)
  set(exporter meshweld_weld)
  set_target_properties(meshweld_weld PROPERTIES DEFINE_SYMBOL MESHWELD_EXPORTS)
  target_compile_definitions(meshweld_weld_objects PRIVATE MESHWELD_EXPORTS NOMINMAX)
  target_compile_definitions(${engine} PRIVATE MESHWELD_EXPORTS)
endif()
generate_export_header(${exporter} BASE_NAME meshweld EXPORT_MACRO_NAME MESHWELD_API
                       EXPORT_FILE_NAME "${MESHWELD_GENERATED_INCLUDE}/meshweld/visibility.h")

# What the tests of private code link. A DLL exports the public headers alone.
if(WIN32 AND BUILD_SHARED_LIBS)
  add_library(meshweld_weld_for_tests STATIC EXCLUDE_FROM_ALL $<TARGET_OBJECTS:meshweld_weld_objects> $<TARGET_OBJECTS:${engine}>)
  meshweld_configure_library(meshweld_weld_for_tests cxx_std_20)
  target_link_libraries(meshweld_weld_for_tests PRIVATE ${weld_links} ${engine_links})
  target_compile_definitions(meshweld_weld_for_tests INTERFACE MESHWELD_EXPORTS)
else()
  add_library(meshweld_weld_for_tests ALIAS meshweld_weld)
endif()
