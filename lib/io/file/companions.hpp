// Files that go beside an output: materials, buffers and textures.
#pragma once

#include <map>

#include "file/target.hpp"

namespace meshweld::io {

/// Adds a file to the target's folder, and returns the name it got. A different file of that name may be another
/// model's, so it is left alone and a numbered name is taken, unless `may_replace` says otherwise.
std::string add_companion(Target& target, const std::string& name, std::string_view bytes,
                          const std::function<bool(const std::filesystem::path&)>& may_replace = {});

/// Whether a file that the input names is to go along: the options do not forbid it, and it may be read.
bool copies(const Target& target, const References& references, const std::filesystem::path& file);

/// The name by which the target finds such a file: that of a copy, or else the way to it.
std::string refer_to(Target& target, const References& references, const std::filesystem::path& file);

/// The output's name without its extension, and without the spaces that many readers stumble over.
std::string companion_stem(const Target& target);

/// ".png", ".jpg", ".webp" or ".ktx2", going by the content, or nothing.
std::string_view image_extension(std::string_view bytes);
/// The same as in "image/png".
std::string image_media_type(std::string_view bytes);

/// Gives each texture a file that can be named from the target's folder.
class TextureFiles {
 public:
  TextureFiles(Target& target, const Mesh& mesh) : target_(target), references_(references_of(mesh)) {}
  std::string place(const Texture& texture);
  [[nodiscard]] const References& references() const { return references_; }

 private:
  Target& target_;
  References references_;
  std::map<std::string_view, std::string> written_;
  std::map<std::filesystem::path, int> copies_of_name_;  ///< Tiles often call all their textures the same.
};

}  // namespace meshweld::io
