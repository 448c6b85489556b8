#pragma once

#include <filesystem>
#include <span>

#include "platform/portable.hpp"
#include "system/descriptor.hpp"

namespace meshweld {

/// A file without a name, so that its room is free again however the process ends. Any thread may use it.
class ScratchFile {
 public:
  explicit ScratchFile(const std::filesystem::path& folder);

  void write(u64 offset, std::span<const std::byte> bytes) const;
  void read(u64 offset, std::span<std::byte> bytes) const;
  [[nodiscard]] int descriptor() const { return file_.get(); }

 private:
  std::string folder_;
  Descriptor file_;
};

/// The folder that the environment names for temporary files.
std::filesystem::path usual_scratch_folder();

}  // namespace meshweld
