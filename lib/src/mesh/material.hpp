#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace meshweld {

/// An image, either in a file or held here.
struct Texture {
  std::filesystem::path path;
  std::string bytes;
  /// It is looked up at `uv * scale + offset`, where v counts from the bottom.
  std::array<double, 2> scale{1, 1};
  std::array<double, 2> offset{};
  bool clamped = false;  ///< Rather than repeated.

  [[nodiscard]] bool empty() const { return path.empty() && bytes.empty(); }
};

enum class AlphaMode {
  by_colour,  ///< Blended if the colour's alpha is below 1, and otherwise opaque.
  opaque,
  mask,  ///< Cut out where the colour map's alpha is low.
  blend,
};

/// What MTL, glTF and Assimp's materials have in common.
struct Material {
  std::string name;
  std::array<double, 4> colour{1, 1, 1, 1};
  std::array<double, 3> emission{};
  double metallic = 0;
  double roughness = 1;
  Texture colour_map{};
  Texture normal_map{};
  Texture emission_map{};
  AlphaMode alpha_mode = AlphaMode::by_colour;
};

/// Parts find their material by name, so each needs one of its own.
inline std::string unique_material_name(std::string name, const std::vector<Material>& others) {
  if (name.empty()) name = "material";
  while (std::ranges::find(others, name, &Material::name) != others.end()) name += "_" + std::to_string(others.size());
  return name;
}

}  // namespace meshweld
