// Which files a job reads, and where each goes.
#pragma once

#include <set>
#include <vector>

#include "meshweld/weld_file.hpp"

namespace meshweld::io {

struct Task {
  std::string input;
  std::filesystem::path name;  ///< Its file name, or its path below the folder in which it was found.
  std::string output{};        ///< Empty for a check.
  std::string problem{};       ///< Set for a folder that cannot be listed.
};

struct Inputs {
  std::vector<Task> tasks;
  std::vector<SkippedFile> skipped;
  std::set<std::filesystem::path> named_folders;  ///< Resolved.
};

/// The inputs, with each folder replaced by the meshes in and below it, sorted by name. Formats that cannot be written
/// back count only if the job `converts`.
Inputs find_inputs(std::span<const std::filesystem::path> inputs, const FileDestination& destination, bool converts);

/// The same with their outputs. Throws if two have one output, or one's output is another's input.
Inputs plan_batch(std::span<const std::filesystem::path> inputs, const FileDestination& folder,
                  const std::string& format);

/// As a warning puts it, after the name of the file.
std::string describe_skip(const SkippedFile& file);

void warn_of_skipped(const std::vector<SkippedFile>& skipped, const WarningHandler& on_warning);

/// Refuses options that do not go with a destination.
void check_destination(const FileDestination& destination, const FileWeldOptions& options);

}  // namespace meshweld::io
