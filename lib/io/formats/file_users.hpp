#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace meshweld::io {

/// The resolved paths of all the files that a glTF names, in extensions too. Of one that is damaged, those before the
/// damage; of one that cannot be read, none.
std::set<std::filesystem::path> files_used_by(const std::filesystem::path& gltf);

/// Which glTF files use which other files. Each is read when it is first needed, and only then.
class FileUsers {
 public:
  /// `inputs` are the other files of a run, wherever they are.
  explicit FileUsers(std::vector<std::filesystem::path> inputs = {}) : unread_(std::move(inputs)) {}

  /// Whether a glTF other than `owner` uses `buffer`. It looks at the inputs, and in the buffer's folder and all above
  /// it, since a file reads only from its own folder and below unless it is told otherwise.
  bool also_use(const std::filesystem::path& buffer, const std::filesystem::path& owner);

 private:
  void read(const std::filesystem::path& file);

  std::mutex mutex_;
  std::vector<std::filesystem::path> unread_;
  std::set<std::filesystem::path> seen_;                               ///< Files and folders.
  std::multimap<std::filesystem::path, std::filesystem::path> users_;  ///< Both resolved.
};

}  // namespace meshweld::io
