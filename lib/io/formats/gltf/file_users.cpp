#include "formats/gltf/file_users.hpp"

#include <algorithm>

#include "formats/gltf/document.hpp"
#include "formats/gltf/gltf.hpp"
#include "formats/gltf/uri.hpp"
#include "formats/input.hpp"

namespace meshweld::io {
namespace {

namespace fs = std::filesystem;

/// Hears of a JSON text piece by piece, and keeps the strings under keys such as "uri" that are not data.
struct UriCollector : Json::json_sax_t {
  std::vector<std::string> uris;
  bool under_uri = false;

  bool key(std::string& name) override {
    under_uri = names_a_file(name);
    return true;
  }
  bool string(std::string& text) override {
    if (under_uri && !is_data_uri(text)) uris.push_back(text);
    return true;
  }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(Json::number_integer_t /*value*/) override { return true; }
  bool number_unsigned(Json::number_unsigned_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool binary(Json::binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return true; }
  bool end_object() override { return true; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }
  bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& /*error*/) override {
    return false;
  }
};

bool is_named_gltf(const fs::path& file) {
  const Codec* named = codec_named(extension_of(file));
  return named == &gltf_codec || named == &glb_codec;
}

}  // namespace

std::set<fs::path> files_used_by(const fs::path& gltf) try {
  std::error_code error;
  if (!fs::is_regular_file(gltf, error)) return {};
  Input input(Source(gltf, ReadOptions{}));
  UriCollector collector;
  Json::sax_parse(open_gltf_container(input.source()).json, &collector);

  std::set<fs::path> files;
  for (const std::string& uri : collector.uris) {
    if (const auto path = uri_to_path(uri)) files.insert(resolved(input.source().references().locate(*path)));
  }
  return files;
} catch (const Error& error) {
  if (error.code() == ErrorCode::cancelled) throw;
  return {};
}

void FileUsers::read(const fs::path& file) {
  std::error_code error;
  if (!is_named_gltf(file) || !seen_.insert(fs::absolute(file, error)).second) return;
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
