#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "meshweld/compare.hpp"
#include "meshweld/journal.hpp"

// Whether two files hold the same mesh. Link `meshweld::io`.
namespace meshweld {

struct DiffOptions {
  Tolerance tolerance{};     ///< Unless it is 0, it replaces `compare.tolerance`.
  CompareOptions compare{};  ///< Its `execution` sets the threads, and hears the progress, of the whole job.
  bool allow_outside_references = false;
  WarningHandler on_warning{};
  StageHandler on_stage{};
};

struct FileDiff : Comparison, Journal {
  std::vector<std::string> inputs{};
};

/// `compare_meshes` on what `read_mesh` gives.
MESHWELD_API FileDiff diff_files(const std::filesystem::path& a, const std::filesystem::path& b,
                                 const DiffOptions& options = {});

}  // namespace meshweld
