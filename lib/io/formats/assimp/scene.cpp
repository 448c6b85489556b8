#include "formats/assimp/scene.hpp"

#include "file/decode.hpp"
#include "formats/recognise.hpp"

namespace meshweld::io {
namespace {

bool claims_fbx(const Clues& clues) {
  return clues.bytes.starts_with("Kaydara FBX") || clues.opening().starts_with("; FBX");
}

bool claims_dae(const Clues& clues) {
  return clues.opening().starts_with('<') && clues.opening().find("<COLLADA") != std::string_view::npos;
}

bool claims_by_extension(const Clues& clues) {
  const bool is_ours = clues.named != nullptr && clues.named->round_trips;
  return !is_ours && scene_reads(clues.extension);
}

Mesh read_as(const std::string& extension, Source& source, Origin& origin) {
  refuse_impostors(source);
  origin.text_container = looks_like_text(source.bytes());
  return read_scene(source, extension, origin);
}

}  // namespace

const Codec fbx_codec{
    .traits = {.name = "fbx"},
    .round_trips = false,
    .claims_bytes = claims_fbx,
    .claims_text = claims_fbx,
    .read = [](Source& source, Origin& origin) { return read_as("fbx", source, origin); },
};

// It declares whatever frame the mesh has, so it has none of its own.
const Codec dae_codec{
    .traits = {.name = "dae", .loosely_parsed = true, .only_finite = true, .declares_frame = true},
    .round_trips = false,
    .claims_bytes = claims_dae,
    .claims_text = claims_dae,
    .read = [](Source& source, Origin& origin) { return read_as("dae", source, origin); },
    .write = write_dae,
    .number_meshes = [](const Mesh& mesh) { return codec_named("glb")->number_meshes(mesh); },
};

const Codec other_scene_codec{
    .traits = {.name = "scene"},
    .round_trips = false,
    .claims_bytes = claims_by_extension,
    .read = [](Source& source, Origin& origin) { return read_as(extension_of(source.name()), source, origin); },
};

}  // namespace meshweld::io
