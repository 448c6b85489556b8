// Loads Assimp.
#include "formats/assimp/assimp.hpp"

#include <optional>

#include "formats/assimp/scene.hpp"
#include "system/shared_library.hpp"

namespace meshweld::io {
namespace {

std::optional<Assimp> load_assimp() {
  SharedLibrary library(MESHWELD_ASSIMP_NAME);
  if (!library.loaded()) library = SharedLibrary(MESHWELD_ASSIMP_FOLDER "/" MESHWELD_ASSIMP_NAME);
  if (!library.loaded()) return std::nullopt;
  bool whole = true;
  const auto bind = [&]<class F>(F& function, const char* name) {
    function = reinterpret_cast<F>(library.find(name));
    if (function == nullptr) whole = false;
  };
  Assimp api{};
  decltype(&aiGetExtensionList) list_extensions = nullptr;
  bind(api.import_file, "aiImportFileExWithProperties");
  bind(api.new_properties, "aiCreatePropertyStore");
  bind(api.set_property, "aiSetImportPropertyInteger");
  bind(api.attach_log, "aiAttachLogStream");
  bind(api.detach_logs, "aiDetachAllLogStreams");
  bind(api.error_text, "aiGetErrorString");
  bind(api.material_string, "aiGetMaterialString");
  bind(api.material_floats, "aiGetMaterialFloatArray");
  bind(api.export_blob, "aiExportSceneToBlob");
  bind(list_extensions, "aiGetExtensionList");
  if (!whole) return std::nullopt;

  // Asked once, so that no thread of ours is inside Assimp when another forks.
  aiString extensions;
  list_extensions(&extensions);
  api.extensions = lower(extensions.C_Str()) + ";";
  return api;
}

}  // namespace

const Assimp* Assimp::get() {
  static const std::optional<Assimp> loaded = load_assimp();
  return loaded ? &*loaded : nullptr;
}

bool scene_reads(const std::string& extension) {
  if (extension.empty() || Assimp::get() == nullptr) return false;
  return Assimp::get()->extensions.find(message("*.{};", extension)) != std::string::npos;
}

std::string scene_hint() {
  if (Assimp::get() != nullptr)
    return "it is not OBJ, PLY, STL, OFF, 3MF or glTF, and Assimp does not know its extension";
  return message("formats other than OBJ, PLY, STL, OFF, 3MF and glTF need {}, which is not installed",
                 MESHWELD_ASSIMP_NAME);
}

}  // namespace meshweld::io
