// Writes the ZIP archive, edited or new.
#include <algorithm>
#include <exception>

#include "formats/threemf/memory_archive.hpp"
#include "formats/threemf/package.hpp"
#include "platform/progress.hpp"

namespace meshweld::io::threemf {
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
