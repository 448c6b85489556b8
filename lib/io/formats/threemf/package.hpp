// The ZIP archive of a 3MF file, which follows the Open Packaging Conventions. libzip reads and writes it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "file/target.hpp"
#include "formats/threemf/xml.hpp"

struct zip;

namespace meshweld::io::threemf {

inline constexpr const char* root_relationships_name = "_rels/.rels";
inline constexpr std::string_view model_relationship = "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel";

inline bool is_archive(std::string_view bytes) { return bytes.starts_with("PK\3\4"); }

/// One spelling for the name of a part: decoded, in lower case, and without a leading slash.
std::string part_key(std::string_view name);

/// The parts of a source. One that is no archive has none.
class Package {
 public:
  explicit Package(const Source& source);

  [[nodiscard]] bool has(std::string_view name) const { return entries_.contains(part_key(name)); }
  /// The `part_key` of each.
  [[nodiscard]] std::vector<std::string> keys() const;
  /// The share of a part in the bytes that have not been read yet.
  [[nodiscard]] double share_of(std::string_view name) const;
  /// Fails if the part is missing or damaged, or if the parts read so far unpack to more than the limit.
  XmlPart read(std::string_view name);

 private:
  struct Entry {
    u64 number;
    u64 size;
    std::string name;
    bool is_ambiguous = false;
  };

  const Source& source_;
  std::shared_ptr<::zip> archive_;
  std::map<std::string, Entry> entries_;
  double total_bytes_ = 0;
  u64 bytes_read_ = 0;
};

struct NewPart {
  std::string name;
  std::string bytes;
};

struct EditedPart {
  u64 entry;
  std::string bytes;
};

/// Writes the archive `original` with some of its parts replaced. The others are copied as they are packed.
void write_edited_package(std::string_view original, const std::vector<EditedPart>& parts, Target& target);

/// Writes a package of a model and its textures, which are PNG and JPEG files.
void write_new_package(std::string model, std::vector<NewPart> textures, Target& target);

}  // namespace meshweld::io::threemf
