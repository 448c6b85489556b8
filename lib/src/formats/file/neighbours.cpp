#include "formats/file/neighbours.hpp"

#include "formats/file/gzip.hpp"
#include "formats/file/references.hpp"
#include "formats/gltf/uri.hpp"
#include "formats/input.hpp"

namespace meshweld::io {

namespace fs = std::filesystem;

/// It looks for the key in the text, which serves a file that is damaged elsewhere too.
void Neighbours::read(const fs::path& file) try {
  std::error_code error;
  if (!is_gltf(format_named(extension_of(file))) || !fs::is_regular_file(file, error) ||
      !seen_.insert(fs::absolute(file, error)).second)
    return;
  Source source(file, ReadOptions{});
  unpack_gzip(source);
  std::string_view text = source.bytes();
  if (text.starts_with("glTF") && text.size() > 20) text = text.substr(20, load<u32>(&text[12]));
  const References references(source.folder(), true);
  for (std::size_t key = text.find("\"uri\""); key != std::string_view::npos; key = text.find("\"uri\"")) {
    text.remove_prefix(std::min(text.find('"', key + 5), text.size() - 1) + 1);
    const std::string_view uri = text.substr(0, text.find('"'));
    const auto path = is_data_uri(uri) ? std::nullopt : uri_to_path(uri);
    if (path) users_.emplace(resolved(references.locate(*path)), resolved(file));
  }
} catch (const Error&) {
  return;  // A file that cannot be read says nothing.
}

bool Neighbours::also_use(const fs::path& buffer, const fs::path& owner) {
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
