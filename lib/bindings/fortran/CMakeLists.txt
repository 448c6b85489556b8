add_library(meshweld_fortran meshweld.f90)
add_library(meshweld::fortran ALIAS meshweld_fortran)
meshweld_configure(meshweld_fortran)
meshweld_publish(fortran)
set_target_properties(meshweld_fortran PROPERTIES Fortran_MODULE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/modules")
target_include_directories(meshweld_fortran PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/modules>"
                                                   "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/meshweld/fortran>")
target_link_libraries(meshweld_fortran PRIVATE meshweld::weld)
if(MESHWELD_INSTALL)
  # A .mod file serves only the compiler that made it, so the source goes along.
  install(FILES meshweld.f90 "${CMAKE_CURRENT_BINARY_DIR}/modules/meshweld.mod"
          DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/meshweld/fortran")
endif()
