#include "formats/gltf/gltf.hpp"

#include "formats/text/decode.hpp"

namespace meshweld::io {
namespace {

constexpr FormatTraits gltf_traits(std::string_view name) {
  return {.name = name,
          .polygons = false,
          .normalises = true,
          .colours = ColourSpace::linear,
          .material_colours = ColourSpace::linear,
          .only_finite = true,
          .frame = {.metres_per_unit = 1, .up = UpAxis::y},
          .declares_frame = true};
}

/// The header of a binary STL may start with the same word, but not with a version after it.
bool claims_glb(const Clues& clues) {
  constexpr u32 highest_version = 255;
  if (!clues.bytes.starts_with("glTF")) return false;
  if (clues.bytes.size() < 8) return true;
  const u32 version = load<u32>(&clues.bytes[4]);
  return version != 0 && version <= highest_version;
}

bool claims_gltf(const Clues& clues) { return clues.opening().starts_with('{') && looks_like_text(clues.bytes); }

}  // namespace

const Codec gltf_codec{
    .traits = gltf_traits("gltf"),
    .claims_text = claims_gltf,
    .open = open_gltf,
    .write = [](Mesh& mesh, Target& target) { write_gltf(mesh, false, target); },
    .number_meshes = number_gltf_nodes,
};

const Codec glb_codec{
    .traits = gltf_traits("glb"),
    .claims_bytes = claims_glb,
    .open = open_gltf,
    .write = [](Mesh& mesh, Target& target) { write_gltf(mesh, true, target); },
    .number_meshes = number_gltf_nodes,
};

}  // namespace meshweld::io
