#include "formats/gltf/gltf.hpp"

#include "file/decode.hpp"
#include "formats/gltf/container.hpp"
#include "formats/gltf/json.hpp"
#include "formats/gltf/uri.hpp"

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

std::set<std::filesystem::path> files_named_in_json(Source& source) {
  UriCollector collector;
  Json::sax_parse(open_gltf_container(source).json, &collector);
  std::set<std::filesystem::path> files;
  for (const std::string& uri : collector.uris) {
    if (const auto path = uri_to_path(uri)) files.insert(resolved(source.references().locate(*path)));
  }
  return files;
}

}  // namespace

const Codec gltf_codec{
    .traits = gltf_traits("gltf"),
    .claims_text = claims_gltf,
    .open = open_gltf,
    .write = [](Mesh& mesh, Target& target) { write_gltf(mesh, false, target); },
    .number_meshes = number_gltf_nodes,
    .files_used = files_named_in_json,
};

const Codec glb_codec{
    .traits = gltf_traits("glb"),
    .claims_bytes = claims_glb,
    .open = open_gltf,
    .write = [](Mesh& mesh, Target& target) { write_gltf(mesh, true, target); },
    .number_meshes = number_gltf_nodes,
    .files_used = files_named_in_json,
};

}  // namespace meshweld::io
