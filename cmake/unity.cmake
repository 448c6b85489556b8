# Most of a source's compile time goes into the headers that it shares with its neighbours. With MESHWELD_UNITY, this
# replaces the .cpp files in the list `variable` by a few that include them, and leaves those that match the pattern
# APART. There is one for each FOLDER, or for each LAYER: a folder directly below `root`, with all that is in it.
#
# CMake's own unity files hold absolute paths, so that no two checkouts could share a compiler cache. These name their
# sources from `root`, which has to be on the include path.
function(meshweld_unite variable name root)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "APART" "")
  if(NOT MESHWELD_UNITY)
    return()
  endif()

  set(result "")
  set(groups "")
  foreach(source IN LISTS ${variable})
    cmake_path(ABSOLUTE_PATH source)
    file(RELATIVE_PATH path "${root}" "${source}")
    if(NOT path MATCHES "^[^.].*\\.cpp$" OR (arg_APART AND path MATCHES "${arg_APART}"))
      list(APPEND result "${source}")
      continue()
    endif()
    cmake_path(GET path PARENT_PATH folder)
    if(MESHWELD_UNITY STREQUAL "LAYER")
      string(REGEX REPLACE "/.*" "" folder "${folder}")
    endif()
    string(MAKE_C_IDENTIFIER "${name}/${folder}" group)
    list(APPEND groups ${group})
    file(RELATIVE_PATH in_project "${PROJECT_SOURCE_DIR}" "${source}")  # For scripts/lint.
    string(APPEND text_${group} "// ${in_project}\n#include \"${path}\"  // NOLINT(bugprone-suspicious-include)\n")
  endforeach()

  list(REMOVE_DUPLICATES groups)
  foreach(group IN LISTS groups)
    set(file "${CMAKE_BINARY_DIR}/meshweld-unity/${group}.cpp")
    file(CONFIGURE OUTPUT "${file}" CONTENT "${text_${group}}")
    list(APPEND result "${file}")
  endforeach()
  set(${variable} ${result} PARENT_SCOPE)
endfunction()
