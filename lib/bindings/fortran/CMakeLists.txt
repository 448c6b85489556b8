# meshweld::NAME, from one source that defines the modules named after it.
function(meshweld_fortran_library name source)
  set(target meshweld_${name})
  add_library(${target} ${source})
  add_library(meshweld::${name} ALIAS ${target})
  meshweld_configure(${target})
  meshweld_publish(${name})
  set(modules "${CMAKE_CURRENT_BINARY_DIR}/modules")
  set_target_properties(${target} PROPERTIES Fortran_MODULE_DIRECTORY "${modules}")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${modules}>"
                                              "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/meshweld/fortran>")
  if(MESHWELD_INSTALL)
    # A .mod file serves only the compiler that made it, so the source goes along.
    list(TRANSFORM ARGN REPLACE "(.+)" "${modules}/\\1.mod" OUTPUT_VARIABLE module_files)
    install(FILES ${source} ${module_files} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/meshweld/fortran")
  endif()
endfunction()

meshweld_fortran_library(fortran meshweld.f90 meshweld meshweld_c_interface)
target_link_libraries(meshweld_fortran PRIVATE meshweld::weld)
