#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "system/descriptor.hpp"

namespace meshweld {

/// The open descriptor that a path stands for, as "-", /dev/stderr and /dev/fd/3 do.
std::optional<int> descriptor_named_by(const std::filesystem::path& path);

/// A file that appears whole, on `commit`, or not at all. Until then it has no name where the system allows, so that
/// not even a killed process leaves litter. Descriptors, pipes and devices are written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void write(std::string_view bytes);
  /// Does all that can fail for want of space or quota. No write may follow.
  void close();

  /// The same for a regular file. Returns the name by which other processes can write it until `commit`.
  const std::string& close_for_other_writers() {
    close();
    return temporary_;
  }

  /// Waits until the bytes are on the disk, and makes `commit` wait for the new name too. It goes before `close`.
  void sync();

  void commit();

 private:
  void open_temporary();
  /// Calls `create` with fresh names beside the target until one is free.
  template <class Create>
  bool name_temporary(const Create& create);
  void forget_temporary();

  std::string name_;
  std::filesystem::path target_;  ///< Empty when written directly.
  std::string temporary_;         ///< Empty while the file has no name.
  Descriptor file_;
  bool synced_ = false;
};

}  // namespace meshweld
