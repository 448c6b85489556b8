#include "formats/obj/write_mtl.hpp"

#include <cmath>
#include <span>

#include "base/print.hpp"
#include "mesh/floats.hpp"

namespace meshweld::io {
namespace {

/// Each after a space.
std::string mtl_numbers(std::span<const double> values) {
  std::string text;
  for (const double value : values) text += " " + to_text(std::isfinite(narrow(value)) ? narrow(value) : 0.0F);
  return text;
}

/// With all three numbers of `-s` and `-o`, since some readers take the file name for a missing one.
std::string map_options(const Texture& texture) {
  const Texture plain;
  std::string text;
  if (texture.scale != plain.scale) text += message(" -s{} 1", mtl_numbers(texture.scale));
  if (texture.offset != plain.offset) text += message(" -o{} 0", mtl_numbers(texture.offset));
  if (texture.clamped) text += " -clamp on";
  return text;
}

double dissolve_of(const Material& material) {
  const double alpha = material.colour[3];
  if (material.alpha_mode == AlphaMode::opaque) return 1;
  if (material.alpha_mode != AlphaMode::mask) return alpha;
  return alpha >= material.alpha_cutoff ? 1 : 0;
}

}  // namespace

std::string mtl_definition(const Material& material, TextureFiles& textures, Target& target) {
  std::string text = message("newmtl {}\n", one_line(material.name));
  const auto numbers = [&](const char* keyword, std::span<const double> values) {
    text += message("{}{}\n", keyword, mtl_numbers(values));
  };
  const auto map = [&](const char* keyword, const Texture& texture) {
    if (!texture.empty())
      text += message("{}{} {}\n", keyword, map_options(texture), one_line(textures.place(texture)));
  };
  const double dissolve = dissolve_of(material);
  numbers("Kd", std::span(material.colour).first(3));
  numbers("d", {&dissolve, 1});
  numbers("Ke", material.emission);
  numbers("Pm", {&material.metallic, 1});
  numbers("Pr", {&material.roughness, 1});
  map("map_Kd", material.colour_map);
  if (material.alpha_mode == AlphaMode::mask || material.alpha_mode == AlphaMode::blend)
    map("map_d", material.colour_map);
  map("map_Ke", material.emission_map);
  map("norm", material.normal_map);
  for (const std::string& property : advanced_properties(material)) target.lose(property);
  return text + "\n";
}

}  // namespace meshweld::io
