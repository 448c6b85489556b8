#pragma once

#include "options.hpp"

namespace meshweld::app {

inline constexpr int status_differs = 1;
inline constexpr int status_error = 2;

// Each returns the exit status.

/// With `-o`.
int weld_command(const Options& options);
/// The same with another call in place of `weld_file`.
using FileWeld = FileReport (*)(std::span<const std::filesystem::path> inputs, const std::string& output,
                                const FileWeldOptions& options);
int weld_command_with(FileWeld weld, const Options& options);
/// With `--out-dir`, `--in-place` or `--check`.
int batch_command(const Options& options);
int info_command(const Options& options);
int diff_command(const Options& options);

}  // namespace meshweld::app
