# Holds meshweld/visibility.h. Its place is the same inside another project, so that the two share a compiler cache.
set(MESHWELD_GENERATED_INCLUDE "${CMAKE_BINARY_DIR}/meshweld-include")

# For the library itself, and for the tests and benchmarks that look inside it.
function(meshweld_use_private_headers target)
  find_path(MESHWELD_FMT_INCLUDE fmt/format.h REQUIRED)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/lib/src")
  target_include_directories(${target} SYSTEM PRIVATE "${MESHWELD_FMT_INCLUDE}")
endfunction()

# Names a library for those who link it, and installs it.
function(meshweld_publish name)
  set_target_properties(meshweld_${name} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION 0 INSTALL_RPATH "$ORIGIN")
  if(MESHWELD_INSTALL)
    install(TARGETS meshweld_${name} EXPORT meshweld-${name})
    install(EXPORT meshweld-${name} NAMESPACE meshweld:: DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/meshweld")
  endif()
endfunction()

# Writes the version script of the shared libraries, and returns its path.
function(meshweld_version_script result)
  file(GLOB headers "${PROJECT_SOURCE_DIR}/lib/include/meshweld/*.hpp")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  set(hashes "")
  foreach(header IN LISTS headers)
    file(SHA1 "${header}" hash)
    string(APPEND hashes ${hash})
  endforeach()
  string(SHA1 hash "${hashes}")
  string(SUBSTRING ${hash} 0 12 cxx_headers_hash)
  configure_file("${PROJECT_SOURCE_DIR}/cmake/exports.map.in" "${PROJECT_BINARY_DIR}/exports.map" @ONLY)
  set(${result} "${PROJECT_BINARY_DIR}/exports.map" PARENT_SCOPE)
endfunction()

# The settings of a library, and those that it hands to its users. `standard` is the C++ standard that they get at least.
function(meshweld_configure_library target standard)
  meshweld_configure(${target})
  target_compile_features(${target} INTERFACE ${standard})
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib/include>"
                                              "$<BUILD_INTERFACE:${MESHWELD_GENERATED_INCLUDE}>"
                                              "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endfunction()

# Compiles sources once, into meshweld_NAME_objects, and makes two libraries of them:
#   meshweld::NAME          static or shared as BUILD_SHARED_LIBS says. A shared one exports the public headers alone.
#   meshweld_NAME_internal  always static, for this project's own programs, which also call what is private.
# BASE names the library of ours that it builds on, and LINKS those of others. ENGINE names further objects for the two
# libraries, and ENGINE_LINKS what only those need. STANDARD is for its users, and cxx_std_20 unless given.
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
  set(libraries ${public})
  if(arg_BASE)
    target_link_libraries(${public} PUBLIC meshweld::${arg_BASE})
  endif()

  if(BUILD_SHARED_LIBS)
    add_library(${public}_internal STATIC $<TARGET_OBJECTS:${public}_objects> ${arg_ENGINE})
    list(APPEND libraries ${public}_internal)
    if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
      meshweld_version_script(script)
      set_property(TARGET ${public} APPEND PROPERTY LINK_DEPENDS "${script}")
      target_link_options(${public} PRIVATE "LINKER:--version-script=${script}" LINKER:--exclude-libs,ALL LINKER:--as-needed)
    endif()
    if(arg_BASE)
      # The base's public calls come from its shared library, and the private helpers are copied in.
      target_link_libraries(${public} PRIVATE meshweld_${arg_BASE}_internal)
      target_link_libraries(${public}_internal PUBLIC meshweld_${arg_BASE}_internal)
    endif()
  else()
    add_library(${public}_internal ALIAS ${public})
  endif()

  foreach(target IN LISTS libraries)
    meshweld_configure_library(${target} ${arg_STANDARD})
    target_link_libraries(${target} PRIVATE ${arg_LINKS} ${arg_ENGINE_LINKS})
  endforeach()
  meshweld_configure_library(${public}_objects ${arg_STANDARD})
  target_link_libraries(${public}_objects PRIVATE ${arg_LINKS})
  meshweld_use_private_headers(${public}_objects)
endfunction()
