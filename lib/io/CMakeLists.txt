# meshweld::io: this folder, and the C interface to files.
find_package(FastFloat REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(ZLIB REQUIRED)
find_library(MESHWELD_ZIP_LIBRARY zip REQUIRED)
find_library(MESHWELD_EXPAT_LIBRARY expat REQUIRED)
find_library(MESHWELD_DRACO_LIBRARY NAMES libdraco.a draco REQUIRED)  # A shared one would slow every start.
find_library(MESHWELD_MESHOPT_LIBRARY meshoptimizer REQUIRED)
find_path(MESHWELD_DRACO_INCLUDE draco/compression/decode.h REQUIRED)
find_path(MESHWELD_MESHOPT_INCLUDE meshoptimizer.h REQUIRED)
find_path(MESHWELD_XXHASH_INCLUDE xxhash.h REQUIRED)
find_path(MESHWELD_STB_INCLUDE stb_image_write.h PATH_SUFFIXES stb REQUIRED)
find_file(MESHWELD_FONT DejaVuSans.ttf REQUIRED
          PATH_SUFFIXES fonts share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/TTF)
find_path(MESHWELD_UTFCPP_INCLUDE utf8.h PATH_SUFFIXES utf8cpp REQUIRED)

meshweld_sources(sources . EXCEPT formats/assimp)
list(APPEND sources formats/assimp/scene.cpp ../bindings/c/files.cpp)
meshweld_unite(sources io . APART preview/typeface.cpp system/digest.cpp jobs/json.cpp)
meshweld_library(io BASE weld SOURCES ${sources}
                 LINKS ZLIB::ZLIB "${MESHWELD_EXPAT_LIBRARY}" "${MESHWELD_DRACO_LIBRARY}" ${CMAKE_DL_LIBS})
set(io_link_flags "-lz -lexpat -ldraco -ldl")  # For pkg-config.
target_include_directories(meshweld_io_objects SYSTEM PRIVATE "${MESHWELD_XXHASH_INCLUDE}" "${MESHWELD_STB_INCLUDE}"
                                                              "${MESHWELD_UTFCPP_INCLUDE}" "${MESHWELD_DRACO_INCLUDE}"
                                                              "${MESHWELD_MESHOPT_INCLUDE}")
set_source_files_properties(preview/typeface.cpp PROPERTIES COMPILE_DEFINITIONS MESHWELD_FONT="${MESHWELD_FONT}"
                            OBJECT_DEPENDS "${MESHWELD_FONT}")
# These two are loaded at run time, by their sonames.
foreach(library ZIP MESHOPT)
  execute_process(COMMAND "${CMAKE_OBJDUMP}" -p "${MESHWELD_${library}_LIBRARY}" OUTPUT_VARIABLE headers COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCH "SONAME +([^ \n]+)" found "${headers}")
  target_compile_definitions(meshweld_io_objects PRIVATE MESHWELD_${library}_NAME="${CMAKE_MATCH_1}")
endforeach()
target_link_libraries(meshweld_io_objects PRIVATE FastFloat::fast_float nlohmann_json::nlohmann_json)
# These only walk a JSON tree, and compile in half the time so. At -O1, GCC would keep the empty loops that make
# and destroy the items of an Array.
file(GLOB json_sources formats/gltf/*.cpp jobs/json.cpp)
set_source_files_properties(${json_sources} "${CMAKE_BINARY_DIR}/meshweld-unity/io_formats_gltf.cpp"
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)

if(MESHWELD_ASSIMP)
  find_package(assimp 5.1 QUIET)
endif()
if(assimp_FOUND)
  meshweld_sources(assimp_sources formats/assimp EXCEPT formats/assimp/absent.cpp formats/assimp/scene.cpp)
  target_sources(meshweld_io_objects PRIVATE ${assimp_sources})
  target_include_directories(meshweld_io_objects SYSTEM PRIVATE $<TARGET_PROPERTY:assimp::assimp,INTERFACE_INCLUDE_DIRECTORIES>)
  set_source_files_properties(formats/assimp/assimp.cpp PROPERTIES COMPILE_DEFINITIONS
    "MESHWELD_ASSIMP_NAME=\"$<TARGET_SONAME_FILE_NAME:assimp::assimp>\";MESHWELD_ASSIMP_FOLDER=\"$<TARGET_FILE_DIR:assimp::assimp>\"")
else()
  message(STATUS "meshweld: without Assimp, so no FBX or DAE")
  target_sources(meshweld_io_objects PRIVATE formats/assimp/absent.cpp)
endif()
