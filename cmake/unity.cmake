# Whether `path` is one of the files that follow, or lies in one of the folders.
function(meshweld_is_among result path)
  set(${result} OFF PARENT_SCOPE)
  foreach(named IN LISTS ARGN)
    cmake_path(IS_PREFIX named "${path}" is_prefix)
    if(is_prefix)
      set(${result} ON PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Lists the sources in and below `folder`, but for the files and folders after EXCEPT.
function(meshweld_sources result folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "EXCEPT")
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${folder}/*.cpp ${folder}/*.cu)
  set(sources "")
  foreach(source IN LISTS found)
    meshweld_is_among(is_excepted ${source} ${arg_EXCEPT})
    if(NOT is_excepted)
      list(APPEND sources ${source})
    endif()
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Most of a source's compile time goes into the headers that it shares with its neighbours. With MESHWELD_UNITY, this
# replaces the .cpp files in the list `variable` by a few that include them, and leaves the files and folders after
# APART. There is one for each FOLDER, or for each LAYER: a folder directly below `root`, with all that is in it.
#
# CMake's own unity files hold absolute paths, so that no two checkouts could share a compiler cache. These name their
# sources from `root`, which has to be on the include path.
function(meshweld_unite variable name root)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "" "APART")
  if(NOT MESHWELD_UNITY)
    return()
  endif()

  cmake_path(ABSOLUTE_PATH root NORMALIZE)
  set(result "")
  set(groups "")
  foreach(source IN LISTS ${variable})
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    file(RELATIVE_PATH path "${root}" "${source}")
    cmake_path(GET path EXTENSION LAST_ONLY extension)
    meshweld_is_among(is_apart "${path}" .. ${arg_APART})
    if(is_apart OR NOT extension STREQUAL ".cpp")
      list(APPEND result "${source}")
      continue()
    endif()
    cmake_path(GET path PARENT_PATH folder)
    if(MESHWELD_UNITY STREQUAL "LAYER")
      string(FIND "${folder}" / first_slash)
      string(SUBSTRING "${folder}" 0 ${first_slash} folder)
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
