# Headers, the CMake package, pkg-config files and CPack. Targets install themselves where they are defined.
include(CMakePackageConfigHelpers)

set(header_folder "${PROJECT_SOURCE_DIR}/lib/include/meshweld")
file(GLOB headers RELATIVE "${header_folder}" "${header_folder}/*")
if(NOT MESHWELD_IO)
  list(REMOVE_ITEM headers compare.hpp diff.hpp document.hpp files.hpp gtest.hpp inspect.hpp io.hpp journal.hpp json.hpp
                           meshweld_files.h mpi_file.hpp options.hpp preview.hpp snapshot.hpp weld_file.hpp)
endif()
if(NOT MESHWELD_MPI)
  list(REMOVE_ITEM headers meshweld_mpi.h mpi.hpp mpi_file.hpp)
endif()
list(TRANSFORM headers PREPEND "${header_folder}/")
install(FILES ${headers} "${MESHWELD_GENERATED_INCLUDE}/meshweld/visibility.h" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/meshweld")
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

get_directory_property(MESHWELD_HAS_TBB DIRECTORY lib/core DEFINITION TBB_FOUND)
configure_file(cmake/meshweld-config.cmake.in package/meshweld-config.cmake @ONLY)
write_basic_package_version_file(package/meshweld-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/meshweld-config.cmake" "${PROJECT_BINARY_DIR}/package/meshweld-config-version.cmake"
        DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/meshweld")

# `needs` is what a static library leaves to its user's link. Paths go from the file's own place, so a tarball can move.
function(meshweld_pkg_config file library requires needs include)
  if(BUILD_SHARED_LIBS)
    set(needs "")
  endif()
  file(RELATIVE_PATH up "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  file(GENERATE OUTPUT "package/${file}.pc" CONTENT "Name: ${file}
Description: ${PROJECT_DESCRIPTION}
Version: ${PROJECT_VERSION}
Requires: ${requires}
Cflags: -I\${pcfiledir}/${up}${include}
Libs: -L\${pcfiledir}/.. -l${library} ${needs}
")
  install(FILES "${PROJECT_BINARY_DIR}/package/${file}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

get_directory_property(weld_needs DIRECTORY lib/core DEFINITION weld_link_flags)
get_directory_property(engine_needs DIRECTORY lib/core DEFINITION engine_link_flags)
meshweld_pkg_config(meshweld meshweld_weld "" "${weld_needs} ${engine_needs} -lstdc++ -lm" "")
if(TARGET meshweld_weld_cpu)
  meshweld_pkg_config(meshweld-cpu meshweld_weld_cpu "" "${weld_needs} -lstdc++ -lm" "")
else()
  meshweld_pkg_config(meshweld-cpu meshweld_weld "" "${weld_needs} -lstdc++ -lm" "")
endif()
if(MESHWELD_IO)
  get_directory_property(io_needs DIRECTORY lib/io DEFINITION io_link_flags)
  meshweld_pkg_config(meshweld-io meshweld_io meshweld "${io_needs}" "")
endif()
if(MESHWELD_FORTRAN)
  meshweld_pkg_config(meshweld-fortran meshweld_fortran meshweld "" /meshweld/fortran)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_CONTACT "The meshweld project" CACHE STRING "The maintainer that a package names")
  set(CPACK_PACKAGE_VENDOR meshweld)
  set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
  set(CPACK_PACKAGE_DESCRIPTION "A command line and a library that give the same bytes on every CPU and GPU.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # These are loaded at run time by their sonames, so only the very packages that we were built with will do.
  set(loaded_packages "")
  foreach(library IN LISTS MESHWELD_ZIP_LIBRARY MESHWELD_MESHOPT_LIBRARY)
    file(REAL_PATH "${library}" library)
    execute_process(COMMAND dpkg-query --search "${library}" OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[a-z0-9.+-]+" owner "${owner}")
    list(APPEND loaded_packages ${owner})
  endforeach()
  list(JOIN loaded_packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libassimp5)
  if(NOT BUILD_SHARED_LIBS)
    set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libtbb-dev, zlib1g-dev, libexpat1-dev, libdraco-dev")
  endif()
  include(CPack)
endif()
