#include "formats/obj/read_mtl.hpp"

#include <tiny_obj_loader.h>

#include <cmath>
#include <sstream>

#include "formats/text/decode.hpp"

namespace meshweld::io {
namespace {

/// Spells out what tinyobjloader would misread: decimal commas, a grey given as one number, and a missing colour.
std::string tidy(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string line(trim(text.substr(0, end)));
    text.remove_prefix(std::min(end + 1, text.size()));
    const std::string keyword(line, 0, line.find_first_of(" \t"));
    if (is_one_of(keyword, {"Kd", "Ks", "Ke", "Ns", "d", "Tr", "Pr", "Pm"})) std::ranges::replace(line, ',', '.');
    if (const auto words = split_words(line); keyword.starts_with('K') && words.size() == 2) {
      line += " " + std::string(words[1]) + " " + std::string(words[1]);
    }
    out += line + (keyword == "newmtl" ? "\nKd 1 1 1\n" : "\n");
  }
  return out;
}

void note_losses(const tinyobj::material_t& m, Target& target) {
  if (m.specular[0] != 0 || m.specular[1] != 0 || m.specular[2] != 0) target.lose("specular colours");
  for (const std::string* name :
       {&m.ambient_texname, &m.specular_texname, &m.specular_highlight_texname, &m.bump_texname,
        &m.displacement_texname, &m.alpha_texname, &m.reflection_texname, &m.roughness_texname, &m.metallic_texname}) {
    if (!name->empty() && *name != m.diffuse_texname) target.lose("maps other than colour, normal and emission");
  }
  const tinyobj::texture_option_t& how = m.diffuse_texopt;
  const bool moved = how.scale[0] != 1 || how.scale[1] != 1 || how.origin_offset[0] != 0 || how.origin_offset[1] != 0;
  if (!m.diffuse_texname.empty() && moved) target.lose("the scale and offset of a texture");
}

}  // namespace

std::optional<std::string> mtl_text(const References& references, const std::filesystem::path& file) {
  const std::optional<std::string> bytes = references.read(file);
  if (!bytes) return std::nullopt;
  Source source(file.string(), *bytes);
  decode_text(source);
  return std::string(source.bytes());
}

std::vector<Material> parse_mtl(std::string_view text, const References& references,
                                const std::filesystem::path& folder, Target& target) {
  std::istringstream stream(tidy(text));
  std::map<std::string, int> numbers;
  std::vector<tinyobj::material_t> found;
  std::string complaints;
  tinyobj::LoadMtl(&numbers, &found, &stream, &complaints, &complaints);

  const auto texture = [&](const std::string& name) {
    return name.empty() ? Texture{} : Texture{references.locate(name, folder), {}};
  };
  std::vector<Material> materials;
  for (const tinyobj::material_t& m : found) {
    note_losses(m, target);
    // Without a roughness of its own, a material gets the one whose highlight is as wide as its Phong exponent makes
    // it.
    const double roughness =
        m.roughness > 0 ? m.roughness : std::sqrt(std::sqrt(2 / (2 + std::max<double>(m.shininess, 0))));
    materials.push_back({m.name,
                         {m.diffuse[0], m.diffuse[1], m.diffuse[2], m.dissolve},
                         {m.emission[0], m.emission[1], m.emission[2]},
                         m.metallic,
                         roughness,
                         texture(m.diffuse_texname),
                         texture(m.normal_texname),
                         texture(m.emissive_texname)});
  }
  return materials;
}

}  // namespace meshweld::io
