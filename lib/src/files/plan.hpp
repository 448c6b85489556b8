// Which files a job reads, and where each goes.
#pragma once

#include <vector>

#include "meshweld/weld_file.hpp"

namespace meshweld::io {

struct Task {
  std::string input;
  std::filesystem::path name;  ///< Its file name, or its path below the folder in which it was found.
  std::string output{};        ///< Empty for a check.
  std::string problem{};       ///< Set for a folder that cannot be listed.
};

/// The inputs, with each folder replaced by the meshes in and below it, sorted by name. Formats that cannot be written
/// back count only if the job `converts`.
std::vector<Task> find_inputs(std::span<const std::filesystem::path> inputs, const FileDestination& destination,
                              bool converts);

/// The same with their outputs. Throws if two have one output, or one's output is another's input.
std::vector<Task> plan_batch(std::span<const std::filesystem::path> inputs, const FileDestination& folder,
                             const std::string& format);

/// Refuses options that do not go with a destination.
void check_destination(const FileDestination& destination, const FileWeldOptions& options);

}  // namespace meshweld::io
