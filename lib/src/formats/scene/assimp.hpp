#pragma once

#include <assimp/cexport.h>
#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/scene.h>

#include <memory>
#include <mutex>

#include "formats/file/source.hpp"

namespace meshweld::io {

/// The functions of Assimp's C interface that we call.
struct Assimp {
  decltype(&aiImportFileEx) import_file;
  decltype(&aiReleaseImport) release_import;
  decltype(&aiGetErrorString) error_text;
  decltype(&aiIsExtensionSupported) knows_extension;
  decltype(&aiGetMaterialString) material_string;
  decltype(&aiGetMaterialFloatArray) material_floats;
  decltype(&aiExportSceneToBlob) export_blob;
  decltype(&aiReleaseExportBlob) release_blob;

  /// Null if the library cannot be loaded.
  static const Assimp* get();

  using Scene = std::unique_ptr<const aiScene, decltype(&aiReleaseImport)>;

  /// Reads a source as that format, with no step that joins, sorts or cuts. Other files that Assimp asks for are held
  /// to the rule for references.
  [[nodiscard]] Scene import(const Source& source, const std::string& extension) const;
};

}  // namespace meshweld::io
