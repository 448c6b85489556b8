#include "formats/assimp/isolate.hpp"

#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <array>
#include <cerrno>
#include <list>
#include <vector>

#include "formats/assimp/scene.hpp"
#include "platform/memory_ceiling.hpp"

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
    const References references = self.source.references();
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

/// Each is spelled out, so that no version's defaults count. They turn off what makes up geometry.
constexpr std::array<std::pair<const char*, int>, 8> import_properties{{
    {AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1},
    {AI_CONFIG_IMPORT_AC_EVAL_SUBDIVISION, 0},
    {AI_CONFIG_IMPORT_ASE_RECONSTRUCT_NORMALS, 0},
    {AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, 0},  // The root's turn tells the up axis, and is then left out.
    {AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, 0},
    {AI_CONFIG_IMPORT_FBX_READ_ALL_GEOMETRY_LAYERS, 1},
    {AI_CONFIG_IMPORT_FBX_PRESERVE_PIVOTS, 1},
    {AI_CONFIG_IMPORT_FBX_STRICT_MODE, 0},
}};

/// Assimp's warnings and errors, which is where it says what it dropped, clamped or made up.
struct Complaints {
  static constexpr std::size_t most = 10;
  std::vector<std::string> lines;

  /// For a line such as "Warn,  T0: text".
  static void hear(const char* line, char* user) {
    std::vector<std::string>& lines = reinterpret_cast<Complaints*>(user)->lines;
    const std::string_view text = line;
    if (lines.size() > most || !(text.starts_with("Warn") || text.starts_with("Error"))) return;
    add_once(lines, std::string(trim(text.substr(text.find(':') + 1))));
  }

  void send(WireWriter& wire) const {
    wire.put<u64>(lines.size());
    for (const std::string& line : lines) wire.put_bytes(line);
  }
};

/// Sends why the import failed or an empty text, then the complaints, then what `use` writes.
void import_in_child(const Assimp& assimp, const SceneJob& job, WireWriter& wire,
                     Callback<const Assimp&, const aiScene&, WireWriter&> use) {
  Complaints complaints;
  const aiLogStream log{Complaints::hear, reinterpret_cast<char*>(&complaints)};
  assimp.detach_logs();  // Those of a host that uses Assimp itself.
  assimp.attach_log(&log);
  aiPropertyStore* properties = assimp.new_properties();
  for (const auto& [key, value] : import_properties) assimp.set_property(properties, key, value);

  std::filesystem::path name = std::filesystem::path(job.source.name()).filename();
  if (name.extension() == ".gz") name = name.stem();
  Files files{job.source, name.replace_extension(job.extension).string()};
  aiFileIO io{Files::open_file, [](aiFileIO*, aiFile*) {}, reinterpret_cast<char*>(&files)};
  errno = 0;
  const aiScene* scene = assimp.import_file(files.name.c_str(), aiProcess_ValidateDataStructure, &io, properties);
  if (scene == nullptr || scene->mRootNode == nullptr) {
    if (errno == ENOMEM) throw std::bad_alloc();  // Its XML parser calls that a malformed file.
    const std::string_view cause = trim(assimp.error_text());
    return wire.put_bytes(cause.empty() ? "it gives no cause" : cause);
  }
  wire.put_bytes("");
  complaints.send(wire);
  use(assimp, *scene, wire);
}

/// Assimp's words may quote the file at any length.
std::string shortened(std::string_view text) {
  constexpr std::size_t longest = 300;
  return one_line(std::string(text.substr(0, longest)));
}

}  // namespace

WireReader with_imported_scene(const SceneJob& job, Callback<const Assimp&, const aiScene&, WireWriter&> use) {
  const Source& source = job.source;
  const Assimp* assimp = Assimp::get();
  if (assimp == nullptr) source.fail(scene_hint(), ErrorCode::unsupported);
  WireReader wire = run_isolated(source, source.bytes().size(), "Assimp", job.verb,
                                 [&](WireWriter& out) { import_in_child(*assimp, job, out, use); });
  const std::string_view failure = wire.get_bytes();
  if (!failure.empty()) source.fail(message("Assimp cannot {} it: {}", job.verb, shortened(failure)));
  const u64 complaints = wire.get_count(sizeof(u64));
  for (u64 k = 0; k < complaints; ++k) {
    const std::string line = shortened(wire.get_bytes());
    job.notes.lose(source.name(),
                   k < Complaints::most ? message("Assimp says: {}", line) : "Assimp has more complaints");
  }
  return wire;
}

}  // namespace meshweld::io
