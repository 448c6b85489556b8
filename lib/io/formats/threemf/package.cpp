#include "formats/threemf/package.hpp"

#include <zip.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <exception>
#include <memory>
#include <new>
#include <string>
#include <string_view>

#include "platform/portable.hpp"
#include "platform/progress.hpp"
#include "system/shared_library.hpp"

namespace meshweld::io::threemf {
namespace {

// ---- libzip ----
//
// libzip brings a cryptography library along, and loading the two takes about as long as a whole weld of a small file.
// So it is loaded when an archive is first needed.

/// The functions of libzip that we call.
class Libzip {
  template <class Function>
  Function bind(const char* symbol) {
    void* address = library_.loaded() ? library_.find(symbol) : nullptr;
    if (address == nullptr) problem_ = "3MF needs the library " MESHWELD_ZIP_NAME ", version 1.7 or later";
    return reinterpret_cast<Function>(address);
  }

  SharedLibrary library_{MESHWELD_ZIP_NAME};
  std::string problem_;

 public:
  /// Why the functions cannot be called, or nothing.
  [[nodiscard]] const std::string& problem() const { return problem_; }

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a name.
#define MESHWELD_ZIP_FUNCTION(name) decltype(&::name) name = bind<decltype(&::name)>(#name)
  MESHWELD_ZIP_FUNCTION(zip_close);
  MESHWELD_ZIP_FUNCTION(zip_delete);
  MESHWELD_ZIP_FUNCTION(zip_discard);
  MESHWELD_ZIP_FUNCTION(zip_error_fini);
  MESHWELD_ZIP_FUNCTION(zip_error_init);
  MESHWELD_ZIP_FUNCTION(zip_error_strerror);
  MESHWELD_ZIP_FUNCTION(zip_fclose);
  MESHWELD_ZIP_FUNCTION(zip_file_add);
  MESHWELD_ZIP_FUNCTION(zip_file_set_dostime);
  MESHWELD_ZIP_FUNCTION(zip_file_strerror);
  MESHWELD_ZIP_FUNCTION(zip_fopen_index);
  MESHWELD_ZIP_FUNCTION(zip_fread);
  MESHWELD_ZIP_FUNCTION(zip_get_name);
  MESHWELD_ZIP_FUNCTION(zip_get_num_entries);
  MESHWELD_ZIP_FUNCTION(zip_open_from_source);
  MESHWELD_ZIP_FUNCTION(zip_register_cancel_callback_with_state);
  MESHWELD_ZIP_FUNCTION(zip_register_progress_callback_with_state);
  MESHWELD_ZIP_FUNCTION(zip_set_file_compression);
  MESHWELD_ZIP_FUNCTION(zip_source_buffer_create);
  MESHWELD_ZIP_FUNCTION(zip_source_error);
  MESHWELD_ZIP_FUNCTION(zip_source_free);
  MESHWELD_ZIP_FUNCTION(zip_source_keep);
  MESHWELD_ZIP_FUNCTION(zip_source_open);
  MESHWELD_ZIP_FUNCTION(zip_source_read);
  MESHWELD_ZIP_FUNCTION(zip_stat_index);
  MESHWELD_ZIP_FUNCTION(zip_strerror);
#undef MESHWELD_ZIP_FUNCTION
};

inline const Libzip& libzip() {
  static const Libzip functions;
  return functions;
}

/// How much is read from libzip at a time.
inline constexpr u64 zip_piece_size = u64{1} << 20;

/// Where libzip 1.7 appends to an archive, it frees the buffer even if that was only lent. So it gets one to own.
inline zip_source_t* copy_for_libzip(std::string_view bytes) {
  void* copy = std::malloc(bytes.size());
  if (copy == nullptr) return nullptr;
  std::memcpy(copy, bytes.data(), bytes.size());
  zip_source_t* source = libzip().zip_source_buffer_create(copy, bytes.size(), 1, nullptr);
  if (source == nullptr) std::free(copy);
  return source;
}

/// An archive in memory. Changes go to a buffer of libzip's own.
struct MemoryArchive {
  std::unique_ptr<zip_source_t, void (*)(zip_source_t*)> bytes{nullptr, libzip().zip_source_free};
  std::unique_ptr<zip_t, void (*)(zip_t*)> archive{nullptr, libzip().zip_discard};
  std::string error;  ///< Why there is no archive.

  MemoryArchive(std::string_view original, int flags) {
    const bool is_edited = (flags & ZIP_RDONLY) == 0 && !original.empty();
    bytes.reset(is_edited ? copy_for_libzip(original)
                          : libzip().zip_source_buffer_create(original.data(), original.size(), 0, nullptr));
    if (!bytes) throw std::bad_alloc();
    zip_error_t cause;
    libzip().zip_error_init(&cause);
    archive.reset(libzip().zip_open_from_source(bytes.get(), flags, &cause));
    if (archive) {
      libzip().zip_source_keep(bytes.get());  // The archive has taken over one reference.
    } else {
      error = libzip().zip_error_strerror(&cause);
    }
    libzip().zip_error_fini(&cause);
  }
};

// The XML of a mesh packs about 7 to 1, and Deflate reaches 1,000 to 1.
constexpr u64 max_expansion = 200;
constexpr u64 bytes_always_allowed = u64{32} << 20;

}  // namespace

std::string part_key(std::string_view name) {
  constexpr int hexadecimal = 16;
  std::string key;
  for (std::size_t at = 0; at < name.size(); ++at) {
    char letter = name[at];
    if (letter == '%' && at + 2 < name.size()) {
      u8 byte = 0;
      const char* digits = name.data() + at + 1;
      if (std::from_chars(digits, digits + 2, byte, hexadecimal).ptr == digits + 2) {
        letter = static_cast<char>(byte);
        at += 2;
      }
    }
    key += letter == '\\' ? '/' : lower(letter);
  }
  if (key.starts_with("./")) key.erase(0, 1);
  if (key.starts_with('/')) key.erase(0, 1);
  return key;
}

Package::Package(const Source& source) : source_(source) {
  if (!is_archive(source.bytes())) return;
  if (!libzip().problem().empty()) source.fail(libzip().problem(), ErrorCode::unsupported);
  MemoryArchive memory(source.bytes(), ZIP_RDONLY);
  if (!memory.archive) source.fail(message("the ZIP archive is damaged or truncated ({})", memory.error));
  archive_ = std::move(memory.archive);

  u64 room = source.bytes().size();
  const auto count = static_cast<u64>(libzip().zip_get_num_entries(archive_.get(), 0));
  for (u64 number = 0; number < count; ++number) {
    zip_stat_t facts;
    if (libzip().zip_stat_index(archive_.get(), number, ZIP_FL_ENC_RAW, &facts) != 0)
      source.fail(message("the ZIP archive is damaged ({})", libzip().zip_strerror(archive_.get())));
    if (facts.comp_size > room) source.fail("the ZIP archive is damaged (its entries overlap)");
    room -= facts.comp_size;
    const std::string key = part_key(facts.name);
    if (key.empty() || key.ends_with('/')) continue;
    const auto [entry, is_new] = entries_.emplace(key, Entry{number, facts.size, facts.name});
    entry->second.is_ambiguous = !is_new;
    total_bytes_ += static_cast<double>(facts.size);
  }
}

std::vector<std::string> Package::keys() const {
  std::vector<std::string> keys;
  keys.reserve(entries_.size());
  for (const auto& [key, entry] : entries_) keys.push_back(key);
  return keys;
}

double Package::share_of(std::string_view name) const {
  const auto found = entries_.find(part_key(name));
  const double size = found != entries_.end() ? static_cast<double>(found->second.size) : 0;
  return size / std::max({total_bytes_ - static_cast<double>(bytes_read_), size, 1.0});
}

XmlPart Package::read(std::string_view name) {
  const auto found = entries_.find(part_key(name));
  if (found == entries_.end()) source_.fail(message("the 3MF package has no part {}", quote(name)));
  const Entry& entry = found->second;
  XmlPart part{message("{}: {}", source_.name(), one_line(entry.name)), {}, entry.number};
  if (entry.is_ambiguous) fail(ErrorCode::bad_file, "{}: the ZIP archive has two entries of this name", part.label);
  const u64 limit = std::max(bytes_always_allowed, max_expansion * source_.bytes().size());
  if (entry.size > limit - bytes_read_) {
    fail(ErrorCode::too_large, "{}: unpacking its {} bytes passes the limit of {} times the file's size", part.label,
         with_commas(entry.size), max_expansion);
  }
  bytes_read_ += entry.size;

  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      libzip().zip_fopen_index(archive_.get(), entry.number, 0), libzip().zip_fclose);
  if (!file) fail(ErrorCode::bad_file, "{}: cannot unpack it ({})", part.label, libzip().zip_strerror(archive_.get()));
  // The checksum is tested by the read that finds the end, which needs a byte of room.
  part.bytes.resize(entry.size + 1);
  u64 done = 0;
  while (done <= entry.size) {
    const zip_int64_t got =
        libzip().zip_fread(file.get(), &part.bytes[done], std::min(zip_piece_size, entry.size + 1 - done));
    if (got < 0)
      fail(ErrorCode::bad_file, "{}: cannot unpack it ({})", part.label, libzip().zip_file_strerror(file.get()));
    if (got == 0) break;
    done += static_cast<u64>(got);
    report_progress(done, entry.size + 1);
  }
  if (done != entry.size) fail(ErrorCode::bad_file, "{}: it has not the size that the ZIP archive states", part.label);
  part.bytes.resize(entry.size);
  return part;
}

// ---- Writing ----
//
// Writes the ZIP archive, edited or new.

namespace {

/// Higher levels take several times as long on a mesh.
constexpr u32 deflate_level = 3;
// Noon on 1 January 2000, as MS-DOS counts. No time zone skips it.
constexpr u16 fixed_time = 12 << 11;
constexpr u16 fixed_date = (2000 - 1980) << 9 | 1 << 5 | 1;

MemoryArchive open_for_writing(std::string_view original, const Target& target) {
  if (!libzip().problem().empty()) target.fail(libzip().problem());
  return {original, original.empty() ? ZIP_TRUNCATE : 0};
}

/// Changes to an archive, which are packed when it is written. The parts have to live until then.
class ArchiveWriter {
 public:
  ArchiveWriter(std::string_view original, Target& target)
      : memory_(open_for_writing(original, target)), target_(target) {
    if (!memory_.archive) refuse(memory_.error);
  }

  void add(const std::string& name, const std::string& bytes) {
    zip_t* archive = memory_.archive.get();
    zip_source_t* source = libzip().zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    if (source == nullptr) throw std::bad_alloc();
    const zip_int64_t added = libzip().zip_file_add(archive, name.c_str(), source, 0);
    if (added < 0) libzip().zip_source_free(source);
    const auto entry = static_cast<u64>(added);
    const bool done = added >= 0 &&
                      libzip().zip_set_file_compression(archive, entry, ZIP_CM_DEFLATE, deflate_level) == 0 &&
                      libzip().zip_file_set_dostime(archive, entry, fixed_time, fixed_date, 0) == 0;
    if (!done) refuse(libzip().zip_strerror(archive));
  }

  /// The entry is added anew, since libzip would pack a replaced one at its slowest level whatever is asked.
  void replace(const EditedPart& part) {
    zip_t* archive = memory_.archive.get();
    const char* old_name = libzip().zip_get_name(archive, part.entry, ZIP_FL_ENC_RAW);
    if (old_name == nullptr) refuse(libzip().zip_strerror(archive));
    const std::string name = old_name;
    if (libzip().zip_delete(archive, part.entry) != 0) refuse(libzip().zip_strerror(archive));
    add(name, part.bytes);
  }

  void write() {
    close();
    Array<char> piece(zip_piece_size);
    zip_int64_t got = libzip().zip_source_open(memory_.bytes.get());
    while (got >= 0) {
      got = libzip().zip_source_read(memory_.bytes.get(), piece.data(), piece.size());
      if (got == 0) return;
      if (got > 0) target_.sink.write({piece.data(), static_cast<std::size_t>(got)});
    }
    refuse(libzip().zip_error_strerror(libzip().zip_source_error(memory_.bytes.get())));
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    target_.fail(message("cannot write the ZIP archive ({})", cause), ErrorCode::io_failure);
  }

  /// Closing is what packs the parts. No exception may pass through libzip.
  void close() {
    static constexpr u64 steps = 1000;
    std::exception_ptr thrown;
    const auto on_progress = [](zip_t* /*archive*/, double done, void* state) {
      try {
        report_progress(static_cast<u64>(std::clamp(done, 0.0, 1.0) * steps), steps);
      } catch (...) {
        *static_cast<std::exception_ptr*>(state) = std::current_exception();
      }
    };
    const auto cancels = [](zip_t* /*archive*/, void* state) {
      return *static_cast<std::exception_ptr*>(state) ? 1 : 0;
    };
    zip_t* archive = memory_.archive.release();
    libzip().zip_register_progress_callback_with_state(archive, 1.0 / steps, on_progress, nullptr, &thrown);
    libzip().zip_register_cancel_callback_with_state(archive, cancels, nullptr, &thrown);
    std::string error;
    if (libzip().zip_close(archive) != 0) {
      error = libzip().zip_strerror(archive);
      libzip().zip_discard(archive);
    }
    if (thrown) std::rethrow_exception(thrown);
    if (!error.empty()) refuse(error);
  }

  MemoryArchive memory_;
  Target& target_;
};

std::string relationships_xml(const std::vector<std::string>& parts, std::string_view type) {
  std::string xml =
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<Relationships xmlns=\"http://schemas.openxmlformats.org/package/2006/relationships\">\n";
  for (std::size_t p = 0; p < parts.size(); ++p)
    xml += message("<Relationship Target=\"/{}\" Id=\"rel{}\" Type=\"{}\"/>\n", parts[p], p, type);
  return xml + "</Relationships>\n";
}

constexpr const char* content_types_xml = R"(<?xml version="1.0" encoding="UTF-8"?>
<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
<Default Extension="png" ContentType="image/png"/>
<Default Extension="jpg" ContentType="image/jpeg"/>
</Types>
)";

}  // namespace

void write_edited_package(std::string_view original, const std::vector<EditedPart>& parts, Target& target) {
  if (parts.empty()) return target.sink.write(original);
  ArchiveWriter writer(original, target);
  for (const EditedPart& part : parts) writer.replace(part);
  writer.write();
}

void write_new_package(std::string model, std::vector<NewPart> textures, Target& target) {
  constexpr const char* usual_model_name = "3D/3dmodel.model";
  constexpr std::string_view texture_relationship = "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dtexture";
  std::vector<NewPart> parts{{"[Content_Types].xml", content_types_xml},
                             {root_relationships_name, relationships_xml({usual_model_name}, model_relationship)}};
  parts.push_back({usual_model_name, std::move(model)});
  std::vector<std::string> texture_names;
  for (NewPart& texture : textures) {
    texture_names.push_back(texture.name);
    parts.push_back(std::move(texture));
  }
  if (!texture_names.empty())
    parts.push_back({"3D/_rels/3dmodel.model.rels", relationships_xml(texture_names, texture_relationship)});
  ArchiveWriter writer({}, target);
  for (const NewPart& part : parts) writer.add(part.name, part.bytes);
  writer.write();
}

}  // namespace meshweld::io::threemf
