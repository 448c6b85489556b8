#include "formats/companions.hpp"

#include "formats/file/references.hpp"

namespace meshweld::io {

namespace fs = std::filesystem;

std::string add_companion(Target& target, const std::string& name, std::string_view bytes,
                          const std::function<bool(const fs::path&)>& may_replace) {
  target.outputs.wait_for_turn();
  fs::path path = target.folder / name;
  const References here(target.folder, true);
  for (int copy = 2;; ++copy) {
    std::error_code error;
    const bool free = !fs::exists(fs::symlink_status(path, error)) || (may_replace && may_replace(path));
    if (free && !target.outputs.has(path)) break;
    if (here.read(path) == bytes) return path.filename().string();
    path.replace_filename(fs::path(name).stem().string() + "-" + std::to_string(copy) +
                          fs::path(name).extension().string());
  }
  target.outputs.add_whole(path, bytes);
  return path.filename().string();
}

std::string refer_to(Target& target, const References& references, const fs::path& file) {
  const bool copies =
      target.options.copy_references && References(target.folder, false).check(file) == Reference::outside;
  const std::optional<std::string> bytes = copies ? references.read(file) : std::nullopt;
  if (copies && !bytes) target.warn("not copied: " + references.explain(file));
  if (!bytes) return path_from(target.folder, file);
  std::string& name = target.copies[resolved(file)];
  if (name.empty()) name = add_companion(target, file.filename().string(), *bytes);
  return name;
}

std::string companion_stem(const Target& target) {
  std::string stem = one_line(target.stem);
  std::ranges::replace_if(
      stem, [](char c) { return is_space(c) || c == '#'; }, '_');
  return stem;
}

std::string_view image_extension(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) return ".png";
  return bytes.starts_with("\xFF\xD8") ? ".jpg" : "";
}

std::string TextureFiles::place(const Texture& texture) {
  if (texture.bytes.empty()) return refer_to(target_, references_, texture.path);
  std::string& name = written_[texture.bytes];
  if (name.empty()) {
    const std::string_view extension = image_extension(texture.bytes);
    name = companion_stem(target_) + "-texture" + std::to_string(written_.size()) +
           std::string(extension.empty() ? ".img" : extension);
    name = add_companion(target_, name, texture.bytes);
  }
  return name;
}

}  // namespace meshweld::io
