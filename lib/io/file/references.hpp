// Files that a mesh file names. Only local regular files count, and by default only those in its folder or below.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace meshweld::io {

enum class Reference { found, missing, outside };

class References {
 public:
  /// `further_folders` have been `resolved`.
  References(std::filesystem::path folder, bool allow_outside, std::set<std::filesystem::path> further_folders = {})
      : folder_(std::move(folder)), allow_outside_(allow_outside), further_folders_(std::move(further_folders)) {}

  /// Where `name` leads from `base`, or from the folder. A name that is not there as written is tried with its
  /// backslashes turned into slashes.
  [[nodiscard]] std::filesystem::path locate(std::string name, const std::filesystem::path& base = {}) const;
  /// The same for a name that may have been written on another machine. If it leads nowhere, it is tried in lower case
  /// and with its extension in either case, and an absolute path is tried without its leading folders.
  [[nodiscard]] std::filesystem::path search(std::string_view name, const std::filesystem::path& base = {}) const;
  [[nodiscard]] Reference check(const std::filesystem::path& path) const;
  /// The content, if the reference is `found`.
  [[nodiscard]] std::optional<std::string> read(const std::filesystem::path& path) const;
  /// Why a reference is not `found`, for a message.
  [[nodiscard]] std::string explain(const std::filesystem::path& path) const;

 private:
  std::filesystem::path folder_;
  bool allow_outside_;
  std::set<std::filesystem::path> further_folders_;
};

/// The way from a folder to a file, with forward slashes.
std::string path_from(const std::filesystem::path& folder, const std::filesystem::path& file);

/// One spelling for a path that need not exist yet: absolute, and with links followed.
std::filesystem::path resolved(const std::filesystem::path& path);

bool same_file(const std::filesystem::path& a, const std::filesystem::path& b);

}  // namespace meshweld::io
