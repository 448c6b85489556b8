#include "formats/file/references.hpp"

#include <algorithm>

#include "base/message.hpp"
#include "platform/file/input_file.hpp"

namespace meshweld::io {

namespace fs = std::filesystem;

fs::path References::locate(std::string name, const fs::path& base) const {
  const fs::path& from = base.empty() ? folder_ : base;
  std::error_code error;
  if (!fs::exists(from / name, error)) std::ranges::replace(name, '\\', '/');
  return from / name;
}

Reference References::check(const fs::path& path) const {
  std::error_code error;
  if (folder_.empty() || !fs::is_regular_file(path, error)) return Reference::missing;
  if (allow_outside_) return Reference::found;
  // Links are resolved first, so that one cannot lead out of the folder.
  const fs::path real = fs::canonical(path, error);
  const auto holds_it = [&](const fs::path& folder) {
    const fs::path way = real.lexically_relative(fs::canonical(folder, error));
    return !way.empty() && *way.begin() != "..";
  };
  return std::ranges::any_of(allowed_, holds_it) ? Reference::found : Reference::outside;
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
