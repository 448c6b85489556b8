find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(meshweld ${sources})
meshweld_configure(meshweld)
target_link_libraries(meshweld PRIVATE meshweld_io_internal CLI11::CLI11 nlohmann_json::nlohmann_json)
# Neither is on a hot path, and both libraries compile slowly.
set_source_files_properties(options.cpp json.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
if(SKBUILD)
  install(TARGETS meshweld DESTINATION "${SKBUILD_SCRIPTS_DIR}")
else()
  install(TARGETS meshweld)
endif()
