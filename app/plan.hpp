// Which files a run reads, and where each goes.
#pragma once

#include <filesystem>

#include "options.hpp"

namespace meshweld::app {

struct Task {
  std::string input;
  std::filesystem::path name;  ///< Its file name, or its path below the folder in which it was found.
  std::string output{};        ///< Empty for `--check`.
  std::string problem{};       ///< Set for a folder that cannot be listed.
};

/// The inputs, with each folder replaced by the meshes in and below it, sorted by name.
std::vector<Task> find_inputs(const Options& options);

/// The same with their outputs. Throws if two have one output, or one's output is another's input.
std::vector<Task> plan_batch(const Options& options);

}  // namespace meshweld::app
