#include "file/companions.hpp"

#include "file/references.hpp"

namespace meshweld::io {

namespace fs = std::filesystem;

namespace {

/// `tried` is how many of NAME, NAME-2, NAME-3 and so on are known to be taken.
std::string add_numbered(Target& target, const fs::path& name, std::string_view bytes, int& tried,
                         const std::function<bool(const fs::path&)>& may_replace) {
  target.outputs.wait_for_turn();
  const References here(target.folder, true);
  for (;;) {
    ++tried;
    fs::path path = target.folder / name;
    if (tried > 1) path.replace_filename(message("{}-{}{}", name.stem().string(), tried, name.extension().string()));
    if (target.outputs.has(path)) continue;
    std::error_code error;
    const bool free = !fs::exists(fs::symlink_status(path, error)) || (may_replace && may_replace(path));
    if (free) target.outputs.add_whole(path, bytes);
    if (free || here.read(path) == bytes) return path.filename().string();
  }
}

std::string copy_or_point_to(Target& target, const References& references, const fs::path& file, int& tried) {
  const bool is_elsewhere = References(target.folder, false).check(file) == Reference::outside;
  if (!is_elsewhere || !copies(target, references, file)) return path_from(target.folder, file);
  std::string& name = target.copies[resolved(file)];
  if (!name.empty()) return name;
  name = add_numbered(target, file.filename(), references.read(file).value_or(""), tried, {});
  return name;
}

}  // namespace

std::string add_companion(Target& target, const std::string& name, std::string_view bytes,
                          const std::function<bool(const fs::path&)>& may_replace) {
  int tried = 0;
  return add_numbered(target, name, bytes, tried, may_replace);
}

bool copies(const Target& target, const References& references, const fs::path& file) {
  if (!target.options.copy_references) return false;
  const Reference state = references.check(file);
  if (state == Reference::outside)
    target.warn(message("a file is named where it is, and not copied: {}", references.explain(file)));
  return state == Reference::found;
}

std::string refer_to(Target& target, const References& references, const fs::path& file) {
  int tried = 0;
  return copy_or_point_to(target, references, file, tried);
}

std::string companion_stem(const Target& target) {
  std::string stem = one_line(target.stem);
  std::ranges::replace_if(
      stem, [](char c) { return is_space(c) || c == '#'; }, '_');
  return stem;
}

std::string_view image_extension(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return ".png";
  if (bytes.starts_with("\xFF\xD8")) return ".jpg";
  if (bytes.starts_with("\xABKTX 20")) return ".ktx2";
  constexpr std::size_t riff_header_size = 8;
  return bytes.starts_with("RIFF") && bytes.find("WEBP") == riff_header_size ? ".webp" : "";
}

std::string image_media_type(std::string_view bytes) {
  const std::string_view extension = image_extension(bytes);
  if (extension.empty()) return "";
  return message("image/{}", extension == ".jpg" ? "jpeg" : extension.substr(1));
}

std::string TextureFiles::place(const Texture& texture) {
  if (texture.bytes.empty())
    return copy_or_point_to(target_, references_, texture.path, copies_of_name_[texture.path.filename()]);
  std::string& name = written_[texture.bytes];
  if (name.empty()) {
    const std::string_view extension = image_extension(texture.bytes);
    name = message("{}-texture{}{}", companion_stem(target_), written_.size(), extension.empty() ? ".img" : extension);
    name = add_companion(target_, name, texture.bytes);
  }
  return name;
}

}  // namespace meshweld::io
