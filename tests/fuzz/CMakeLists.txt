# One program for each parser. They differ only in the extension that they give their input.
add_library(fuzz_objects OBJECT fuzz.cpp)
meshweld_configure(fuzz_objects)
meshweld_use_private_headers(fuzz_objects)
target_link_libraries(fuzz_objects PUBLIC meshweld::io)

foreach(format obj ply stl gltf off 3mf)
  file(CONFIGURE OUTPUT "format_${format}.cpp" CONTENT "const char* fuzzed_format() { return \"${format}\"; }\n")
  add_executable(fuzz_${format} "${CMAKE_CURRENT_BINARY_DIR}/format_${format}.cpp")
  meshweld_configure(fuzz_${format})
  target_link_libraries(fuzz_${format} PRIVATE fuzz_objects -fsanitize=fuzzer)
endforeach()
