#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "meshweld/array.hpp"
#include "platform/portable.hpp"

namespace meshweld {

/// What tells one state of a regular file from a later one.
struct FileStamp {
  u64 device = 0;
  u64 inode = 0;
  i64 size = 0;
  i64 modified_ns = 0;

  bool operator==(const FileStamp&) const = default;

  /// Nothing unless the path leads to a regular file.
  static std::optional<FileStamp> of(const std::filesystem::path& path);
};

/// How a large file is held in a program that has not called `allow_mapped_inputs`.
struct Paging {
  enum class Kind {
    none,          ///< All of it is read into memory.
    private_copy,  ///< A copy without a name is mapped, which no other program can shorten.
    file,          ///< The file itself is mapped all the same.
  };

  Kind kind = Kind::none;
  std::filesystem::path folder{};  ///< For the copy.
};

bool inputs_are_mapped();

/// A few bytes from each end of a regular file, as one string, and its size.
std::pair<std::string, u64> read_ends(const std::filesystem::path& path, u64 bytes_from_each_end);

/// The bytes of a file, or of standard input for "-".
class InputFile {
 public:
  InputFile() = default;
  /// `name` stands in messages. Throws `io_failure` if the file changes while it is read.
  InputFile(const std::filesystem::path& path, const std::string& name, const Paging& paging = {});
  explicit InputFile(Array<char> bytes) : owned_(std::move(bytes)) {}

  [[nodiscard]] std::string_view bytes() const {
    return mapping_ ? std::string_view(static_cast<const char*>(mapping_.get()), mapped_size_)
                    : std::string_view(owned_.data(), owned_.size());
  }

  /// As it was before the first byte was read.
  [[nodiscard]] const std::optional<FileStamp>& stamp() const { return stamp_; }

  /// Lets the system take back the memory behind a part of the bytes. They stay readable.
  void release(std::string_view part) const;

 private:
  /// Returns whether the system could.
  bool map(int descriptor, std::size_t size, const std::string& name);

  std::shared_ptr<void> mapping_;
  std::size_t mapped_size_ = 0;
  Array<char> owned_;
  std::optional<FileStamp> stamp_;
};

}  // namespace meshweld
