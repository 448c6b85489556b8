#include "formats/file_users.hpp"

#include <algorithm>

#include "formats/input.hpp"

namespace meshweld::io {
namespace {

namespace fs = std::filesystem;

bool may_share_buffers(const fs::path& file) {
  const Codec* named = codec_named(extension_of(file));
  return named != nullptr && named->files_used != nullptr;
}

}  // namespace

std::set<fs::path> files_used_by(const fs::path& gltf) try {
  std::error_code error;
  if (!fs::is_regular_file(gltf, error)) return {};
  Input input(Source(gltf, ReadOptions{}));
  const auto files_used = input.codec().files_used;
  return files_used != nullptr ? files_used(input.source()) : std::set<fs::path>();
} catch (const Error& error) {
  if (error.code() == ErrorCode::cancelled) throw;
  return {};
}

void FileUsers::read(const fs::path& file) {
  std::error_code error;
  if (!may_share_buffers(file) || !seen_.insert(fs::absolute(file, error)).second) return;
  for (const fs::path& used : files_used_by(file)) users_.emplace(used, resolved(file));
}

bool FileUsers::also_use(const fs::path& buffer, const fs::path& owner) {
  const std::scoped_lock lock(mutex_);
  for (const fs::path& input : std::exchange(unread_, {})) read(input);
  const fs::path real = resolved(buffer);
  for (fs::path folder = real.parent_path(); seen_.insert(folder).second; folder = folder.parent_path()) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error))
      read(entry->path());
  }
  const auto [first, last] = users_.equal_range(real);
  return std::any_of(first, last, [own = resolved(owner)](const auto& user) { return user.second != own; });
}

}  // namespace meshweld::io
