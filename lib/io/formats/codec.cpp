#include "formats/codec.hpp"

#include <algorithm>
#include <array>

#include "formats/assimp/scene.hpp"
#include "formats/gltf/gltf.hpp"
#include "formats/obj/obj.hpp"
#include "formats/off/off.hpp"
#include "formats/ply/ply.hpp"
#include "formats/stl/stl.hpp"
#include "formats/threemf/threemf.hpp"

namespace meshweld::io {
namespace {

// Formats with a signature come before those that have to be guessed.
constexpr std::array codec_table{
    &ply_codec,          //
    &glb_codec,          //
    &threemf_codec,      //
    &off_codec,          //
    &fbx_codec,          //
    &dae_codec,          //
    &other_scene_codec,  //
    &stl_codec,          //
    &gltf_codec,         //
    &obj_codec,          //
};

}  // namespace

std::string_view Clues::opening() const {
  constexpr std::size_t length = 4096;
  const std::size_t first = std::ranges::find_if_not(bytes, is_space) - bytes.begin();
  return bytes.substr(first, length);
}

std::span<const Codec* const> codecs() { return codec_table; }

const Codec* codec_named(std::string_view extension) {
  const auto* found = std::ranges::find(codec_table, extension, [](const Codec* codec) { return codec->traits.name; });
  return found != codec_table.end() && *found != &other_scene_codec ? *found : nullptr;
}

std::string list_formats(bool (*test)(const Codec& codec)) {
  std::vector<std::string> names;
  for (const Codec* codec : codec_table) {
    if (test(*codec)) names.emplace_back(codec->traits.name);
  }
  std::ranges::sort(names);
  return join(names);
}

std::string extension_of(const std::filesystem::path& path) {
  std::string name = lower(path.filename().string());
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  const std::size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(dot + 1);
}

std::string describe_readable_formats() { return scene_hint(); }

}  // namespace meshweld::io
