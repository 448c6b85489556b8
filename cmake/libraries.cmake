# Holds meshweld/visibility.h. Its place is the same inside another project, so that the two share a compiler cache.
set(MESHWELD_GENERATED_INCLUDE "${CMAKE_BINARY_DIR}/meshweld-include")

# For the library itself, and for the tests and benchmarks that look inside it.
function(meshweld_use_private_headers target)
  find_path(MESHWELD_FMT_INCLUDE fmt/format.h REQUIRED)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/lib/core" "${PROJECT_SOURCE_DIR}/lib/io")
  target_include_directories(${target} SYSTEM PRIVATE "${MESHWELD_FMT_INCLUDE}")
endfunction()

# Names a library for those who link it, and installs it.
function(meshweld_publish name)
  set_target_properties(meshweld_${name} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    INSTALL_RPATH "$ORIGIN")
  if(MESHWELD_INSTALL)
    install(TARGETS meshweld_${name} EXPORT meshweld-${name})
    install(EXPORT meshweld-${name} NAMESPACE meshweld:: DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/meshweld")
  endif()
endfunction()

# The settings of a library, and those that it hands to its users. `standard` is the C++ standard that they get at least.
function(meshweld_configure_library target standard)
  meshweld_configure(${target})
  # Our libraries call each other's private code, so it is exports.map that hides symbols.
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
  endif()
  target_compile_features(${target} INTERFACE ${standard})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib/include>"
                                              "$<BUILD_INTERFACE:${MESHWELD_GENERATED_INCLUDE}>"
                                              "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endfunction()

# Compiles sources into meshweld_NAME_objects, and makes meshweld::NAME of them, static or shared as BUILD_SHARED_LIBS says.
# BASE names the library of ours that it builds on, and LINKS those of others. ENGINE names further objects for the
# library, and ENGINE_LINKS what only those need. STANDARD is for its users, and cxx_std_20 unless given.
function(meshweld_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BASE;STANDARD" "SOURCES;LINKS;ENGINE;ENGINE_LINKS")
  if(NOT arg_STANDARD)
    set(arg_STANDARD cxx_std_20)
  endif()
  set(public meshweld_${name})
  add_library(${public}_objects OBJECT ${arg_SOURCES})
  add_library(${public} $<TARGET_OBJECTS:${public}_objects> ${arg_ENGINE})
  add_library(meshweld::${name} ALIAS ${public})
  meshweld_publish(${name})
  if(arg_BASE)
    target_link_libraries(${public} PUBLIC meshweld::${arg_BASE})
  endif()
  if(BUILD_SHARED_LIBS AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    set(script "${PROJECT_SOURCE_DIR}/cmake/exports.map")
    set_property(TARGET ${public} APPEND PROPERTY LINK_DEPENDS "${script}")
    target_link_options(${public} PRIVATE "LINKER:--version-script=${script}" LINKER:--exclude-libs,ALL LINKER:--as-needed)
  endif()
  meshweld_configure_library(${public} ${arg_STANDARD})
  target_link_libraries(${public} PRIVATE ${arg_LINKS} ${arg_ENGINE_LINKS})

  meshweld_configure_library(${public}_objects ${arg_STANDARD})
  target_link_libraries(${public}_objects PRIVATE ${arg_LINKS})
  meshweld_use_private_headers(${public}_objects)
endfunction()
