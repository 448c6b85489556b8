# The settings that every target of this project shares.
function(meshweld_configure target)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    CUDA_RUNTIME_LIBRARY None
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
  target_compile_features(${target} PRIVATE cxx_std_20)

  # A fused multiply-add or a fast-math flag from a parent project would change which vertices merge.
  if(MSVC)
    set(cxx /fp:strict /permissive- /utf-8 /bigobj)
  else()
    set(cxx -fno-fast-math -ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion)
    set(c -Wall -Wextra -Wpedantic)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
      list(APPEND cxx -mpopcnt -msse4.1)  # Without them, counting bits and `floor` are library calls.
    endif()
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    list(APPEND cxx -Wno-restrict)  # GCC 12 warns falsely about `"text" + std::string`.
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND cxx -Wno-dangling-reference)  # Later ones warn of any reference from a call that was given a temporary.
  endif()
  if(MINGW)
    list(APPEND cxx -Wa,-mbig-obj)  # Unoptimised templates make more sections than a plain object file holds.
  endif()
  # CMake before 3.25.2 does not know C++20 for CUDA.
  set(cuda -std=c++20 --fmad=false --extended-lambda --expt-relaxed-constexpr -Xcompiler=-ffp-contract=off,-Wall,-Wextra)
  if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
    set(fortran -std=f2018 -Wall -Wextra -Wno-compare-reals)
  endif()
  if(MESHWELD_WERROR AND NOT MSVC)
    foreach(language cxx c fortran)
      list(APPEND ${language} -Werror)
    endforeach()
    list(APPEND cuda --Werror=all-warnings)
  endif()
  if(MESHWELD_SANITIZE)
    list(APPEND cxx -fsanitize=${MESHWELD_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -DMESHWELD_SANITIZED)
    target_link_options(${target} PUBLIC -fsanitize=${MESHWELD_SANITIZE})
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${cxx}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda}>"
                         "$<$<COMPILE_LANGUAGE:C>:${c}>" "$<$<COMPILE_LANGUAGE:Fortran>:${fortran}>")
endfunction()
