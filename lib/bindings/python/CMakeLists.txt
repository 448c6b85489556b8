find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(meshweld_python NB_SUPPRESS_WARNINGS module.cpp options.cpp arrays.cpp store.cpp mesh.cpp files.cpp ranks.cpp)
meshweld_configure(meshweld_python)
target_link_libraries(meshweld_python PRIVATE meshweld::io)
# PyTorch and CuPy bring CUDA runtimes of their own, which must not meet ours.
target_link_options(meshweld_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(meshweld_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/python")
if(SKBUILD)
  install(TARGETS meshweld_python LIBRARY DESTINATION meshweld)
endif()
