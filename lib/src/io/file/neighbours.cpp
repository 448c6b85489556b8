#include "io/file/neighbours.hpp"

#include "core/text.hpp"
#include "io/file/references.hpp"
#include "io/file/source.hpp"

namespace meshweld::io {
namespace {

namespace fs = std::filesystem;

void list_buffers(const fs::path& file, std::multimap<std::string, fs::path>& users) try {
  const Source source(file, ReadOptions{});
  const std::string_view text = source.bytes();
  for (std::size_t end = text.find(".bin\""); end != std::string_view::npos; end = text.find(".bin\"", end + 1)) {
    const std::size_t begin = text.find_last_of("\"/\\", end) + 1;
    users.emplace(text.substr(begin, end + 4 - begin), file);
  }
} catch (const Error&) {
  return;  // A file that cannot be read says nothing.
}

}  // namespace

bool Neighbours::also_use(const fs::path& buffer, const std::string& uri, const fs::path& owner) {
  const std::scoped_lock lock(mutex_);
  const auto [folder, fresh] = folders_.try_emplace(buffer.parent_path());
  std::error_code error;
  for (auto entry = fresh ? fs::directory_iterator(folder->first, error) : fs::directory_iterator();
       entry != fs::directory_iterator(); entry.increment(error)) {
    if (same_word(entry->path().extension().string(), ".gltf") && entry->is_regular_file(error))
      list_buffers(entry->path(), folder->second);
  }
  for (const std::string& name : {uri, buffer.filename().string()}) {
    const auto [first, last] = folder->second.equal_range(name);
    if (std::any_of(first, last, [&](const auto& user) { return !same_file(user.second, owner); })) return true;
  }
  return false;
}

}  // namespace meshweld::io
