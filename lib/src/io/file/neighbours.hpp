#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <string>

namespace meshweld::io {

/// Which glTF files of a folder name which buffers. A folder is read when it is first asked about, and only then.
class Neighbours {
 public:
  /// Whether a .gltf beside `buffer`, other than `owner`, names it. `uri` is its name as glTF spells it.
  bool also_use(const std::filesystem::path& buffer, const std::string& uri, const std::filesystem::path& owner);

 private:
  std::mutex mutex_;
  std::map<std::filesystem::path, std::multimap<std::string, std::filesystem::path>> folders_;
};

}  // namespace meshweld::io
