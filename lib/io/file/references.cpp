#include "file/references.hpp"

#include <algorithm>
#include <vector>

#include "base/text.hpp"
#include "system/input_file.hpp"

namespace meshweld::io {

namespace fs = std::filesystem;

namespace {

/// The name and, if it is absolute on some system, each of its endings, from the longest to the bare file name.
std::vector<std::string> endings_of(std::string name) {
  std::ranges::replace(name, '\\', '/');
  std::vector<std::string> endings{name};
  const bool absolute = name.starts_with('/') || name.find(":/") != std::string::npos;
  constexpr std::size_t longest_path = 4096;  // PATH_MAX on Linux.
  if (!absolute || name.size() > longest_path) return endings;
  for (std::size_t at = 0; at + 1 < name.size(); ++at) {
    if (name[at] == '/' && name[at + 1] != '/') endings.push_back(name.substr(at + 1));
  }
  return endings;
}

/// The spellings in which files that were named without regard to case are mostly found. Listing the folder would find
/// any, but a folder of tiles would then be listed once for each of them.
std::vector<fs::path> spellings_of(const std::string& name) {
  const std::string small = lower(fs::path(name).extension().string());
  std::string capital = small;
  for (char& c : capital) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return {name, fs::path(name).replace_extension(small), fs::path(name).replace_extension(capital), lower(name)};
}

}  // namespace

fs::path References::locate(std::string name, const fs::path& base) const {
  const fs::path& from = base.empty() ? folder_ : base;
  std::error_code error;
  if (!fs::exists(from / name, error)) std::ranges::replace(name, '\\', '/');
  return from / name;
}

fs::path References::search(std::string_view name, const fs::path& base) const {
  fs::path as_named = locate(std::string(name), base);
  if (check(as_named) != Reference::missing) return as_named;
  for (const std::string& ending : endings_of(std::string(name))) {
    for (const fs::path& spelling : spellings_of(ending)) {
      for (const fs::path& from : {base, folder_}) {
        if (!from.empty() && check(from / spelling) == Reference::found) return from / spelling;
      }
    }
  }
  return as_named;
}

Reference References::check(const fs::path& path) const {
  std::error_code error;
  if (folder_.empty() || !fs::is_regular_file(path, error)) return Reference::missing;
  if (allow_outside_) return Reference::found;
  // Links are resolved first, so that one cannot lead out of the folder.
  const fs::path home = fs::canonical(folder_, error);
  for (fs::path above = fs::canonical(path, error); above.has_relative_path();) {
    above = above.parent_path();
    if (above == home || further_folders_.contains(above)) return Reference::found;
  }
  return Reference::outside;
}

std::optional<std::string> References::read(const fs::path& path) const {
  if (check(path) != Reference::found) return std::nullopt;
  return std::string(InputFile(path, path.string()).bytes());
}

std::string References::explain(const fs::path& path) const {
  const std::string name = path.lexically_proximate(folder_).string();
  if (check(path) == Reference::missing) return message("'{}' is missing", name);
  return message("'{}' is outside the file's folder; `allow_outside_references` reads it", name);
}

std::string path_from(const fs::path& folder, const fs::path& file) {
  std::error_code error;
  const fs::path way = fs::relative(file.parent_path(), folder, error) / file.filename();
  return (error ? file : way.lexically_normal()).generic_string();
}

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path whole = fs::absolute(path, error);
  const fs::path real = fs::weakly_canonical(whole, error);
  return error ? whole.lexically_normal() : real;
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code error;
  return fs::equivalent(a, b, error);
}

}  // namespace meshweld::io
