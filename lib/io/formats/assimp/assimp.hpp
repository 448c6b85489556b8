#pragma once

#include <assimp/cexport.h>
#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/scene.h>

#include <string>

namespace meshweld::io {

/// The functions of Assimp's C interface that we call. Only a child process calls them, which frees nothing.
struct Assimp {
  decltype(&aiImportFileExWithProperties) import_file;
  decltype(&aiCreatePropertyStore) new_properties;
  decltype(&aiSetImportPropertyInteger) set_property;
  decltype(&aiAttachLogStream) attach_log;
  decltype(&aiDetachAllLogStreams) detach_logs;
  decltype(&aiGetErrorString) error_text;
  decltype(&aiGetMaterialString) material_string;
  decltype(&aiGetMaterialFloatArray) material_floats;
  decltype(&aiExportSceneToBlob) export_blob;
  std::string extensions;  ///< As in "*.3ds;*.dae;".

  /// Null if the library cannot be loaded.
  static const Assimp* get();
};

}  // namespace meshweld::io
