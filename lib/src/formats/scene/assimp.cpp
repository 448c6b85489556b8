#include "formats/scene/assimp.hpp"

#include <assimp/postprocess.h>
#include <dlfcn.h>

#include <list>

#include "formats/file/references.hpp"
#include "formats/scene/scene.hpp"

namespace meshweld::io {
namespace {

struct OpenFile {
  aiFile handle{};
  std::string owned;
  std::string_view bytes;
  std::size_t at = 0;

  static OpenFile& of(aiFile* file) { return *reinterpret_cast<OpenFile*>(file->UserData); }

  static std::size_t read(aiFile* file, char* to, std::size_t size, std::size_t count) {
    OpenFile& self = of(file);
    count = size == 0 ? 0 : std::min(count, (self.bytes.size() - self.at) / size);
    self.at += self.bytes.copy(to, count * size, self.at);
    return count;
  }

  static aiReturn seek(aiFile* file, std::size_t offset, aiOrigin from) {
    OpenFile& self = of(file);
    const std::size_t to =
        from == aiOrigin_SET ? offset : offset + (from == aiOrigin_CUR ? self.at : self.bytes.size());
    if (to > self.bytes.size()) return aiReturn_FAILURE;
    self.at = to;
    return aiReturn_SUCCESS;
  }
};

/// The files that Assimp sees: the source under a name with the right extension, and what it may refer to.
struct Files {
  const Source& source;
  std::string name;
  std::list<OpenFile> open{};

  static aiFile* open_file(aiFileIO* io, const char* path, const char* /*mode*/) {
    Files& self = *reinterpret_cast<Files*>(io->UserData);
    const References references(self.source.folder(), self.source.allows_outside_references());
    auto other = path == self.name ? std::string() : references.read(references.locate(path));
    if (!other) return nullptr;
    OpenFile& file = self.open.emplace_back();
    file.owned = std::move(*other);
    file.bytes = path == self.name ? self.source.bytes() : file.owned;
    file.handle = {OpenFile::read,
                   [](aiFile*, const char*, std::size_t, std::size_t) { return std::size_t{0}; },
                   [](aiFile* f) { return OpenFile::of(f).at; },
                   [](aiFile* f) { return OpenFile::of(f).bytes.size(); },
                   OpenFile::seek,
                   [](aiFile*) {},
                   reinterpret_cast<char*>(&file)};
    return &file.handle;
  }
};

}  // namespace

const Assimp* Assimp::get() {
  static const std::optional<Assimp> loaded = []() -> std::optional<Assimp> {
    void* library = dlopen(MESHWELD_ASSIMP_NAME, RTLD_LAZY | RTLD_LOCAL);
    if (library == nullptr) library = dlopen(MESHWELD_ASSIMP_FOLDER "/" MESHWELD_ASSIMP_NAME, RTLD_LAZY | RTLD_LOCAL);
    if (library == nullptr) return std::nullopt;
    Assimp api{};
    const auto bind = [&]<class F>(F& function, const char* name) {
      return (function = reinterpret_cast<F>(dlsym(library, name))) != nullptr;
    };
    const bool whole =
        bind(api.import_file, "aiImportFileEx") && bind(api.release_import, "aiReleaseImport") &&
        bind(api.error_text, "aiGetErrorString") && bind(api.knows_extension, "aiIsExtensionSupported") &&
        bind(api.material_string, "aiGetMaterialString") && bind(api.material_floats, "aiGetMaterialFloatArray") &&
        bind(api.export_blob, "aiExportSceneToBlob") && bind(api.release_blob, "aiReleaseExportBlob");
    return whole ? std::optional(api) : std::nullopt;
  }();
  return loaded ? &*loaded : nullptr;
}

Assimp::Scene Assimp::import(const Source& source, const std::string& extension) const {
  std::filesystem::path name = std::filesystem::path(source.name()).filename();
  if (name.extension() == ".gz") name = name.stem();
  Files files{source, name.replace_extension(extension).string()};
  aiFileIO io{Files::open_file, [](aiFileIO*, aiFile*) {}, reinterpret_cast<char*>(&files)};
  static std::mutex mutex;  // Assimp keeps its last error in one place.
  const std::scoped_lock lock(mutex);
  Scene scene(import_file(files.name.c_str(), aiProcess_ValidateDataStructure, &io), release_import);
  if (!scene || scene->mRootNode == nullptr) source.fail("Assimp cannot read it: " + std::string(trim(error_text())));
  return scene;
}

bool scene_reads(const std::string& extension) {
  return !extension.empty() && extension.size() < 16 && Assimp::get() != nullptr &&
         Assimp::get()->knows_extension(("." + extension).c_str()) != 0;
}

std::string scene_hint() {
  return Assimp::get() != nullptr ? "it is not OBJ, PLY, STL or glTF, and Assimp does not know its extension"
                                  : "formats other than OBJ, PLY, STL and glTF need " MESHWELD_ASSIMP_NAME
                                    ", which is not installed";
}

}  // namespace meshweld::io
