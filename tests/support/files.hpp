#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

namespace meshweld::test {

namespace fs = std::filesystem;

inline std::string read_file(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

/// A file in data/.
fs::path sample(const std::string& name);

/// Under scripts/test-3mf, hands a file to a reader that is not ours.
inline void keep_3mf(const std::string& bytes) {
  const char* folder = std::getenv("MESHWELD_KEEP_3MF");
  if (folder == nullptr) return;
  std::ofstream(fs::path(folder) / (std::to_string(std::hash<std::string>()(bytes)) + ".3mf"), std::ios::binary)
      << bytes;
}

/// A folder that goes away with the test.
class Folder {
 public:
  Folder() {
    std::string name = fs::temp_directory_path() / "meshweld-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
    path_ = name;
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() {
    std::error_code ignored;
    for (const auto& entry :
         fs::recursive_directory_iterator(path_, fs::directory_options::skip_permission_denied, ignored)) {
      if (entry.path().extension() == ".3mf" && entry.is_regular_file(ignored)) keep_3mf(read_file(entry.path()));
    }
    fs::remove_all(path_, ignored);
  }

  fs::path operator/(const std::string& name) const { return path_ / name; }

  fs::path put(const std::string& name, const std::string& bytes) const {
    fs::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << bytes;
    return path_ / name;
  }

  [[nodiscard]] std::string get(const std::string& name) const { return read_file(path_ / name); }

  [[nodiscard]] std::set<std::string> names() const {
    std::set<std::string> found;
    for (const auto& entry : fs::directory_iterator(path_)) found.insert(entry.path().filename());
    return found;
  }

 private:
  fs::path path_;
};

}  // namespace meshweld::test
