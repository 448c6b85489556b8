find_package(benchmark REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(tinyobjloader REQUIRED)

add_executable(meshweld_bench main.cpp workloads.cpp cpu_bench.cpp read_bench.cpp scaling_bench.cpp)
meshweld_configure(meshweld_bench)
target_include_directories(meshweld_bench PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(meshweld_bench PRIVATE meshweld_io_internal tinyobjloader::tinyobjloader benchmark::benchmark
                      meshoptimizer::meshoptimizer)
if(MESHWELD_HAS_CUDA)
  target_sources(meshweld_bench PRIVATE gpu_bench.cpp recipe.cu)
  target_compile_definitions(meshweld_bench PRIVATE MESHWELD_HAS_CUDA)
  target_link_libraries(meshweld_bench PRIVATE CUDA::cudart_static)
endif()

add_executable(meshweld_soup soup.cpp)
meshweld_configure(meshweld_soup)
target_include_directories(meshweld_soup PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(meshweld_soup PRIVATE meshweld_io_internal)
