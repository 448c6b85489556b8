#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <string>
#include <unordered_set>
#include <vector>

namespace meshweld {

namespace gl {
inline constexpr int repeat = 10497;
inline constexpr int clamp_to_edge = 33071;
inline constexpr int mirrored_repeat = 33648;
inline constexpr int nearest = 9728;
inline constexpr int linear = 9729;
}  // namespace gl

/// How an image is looked up, in OpenGL's codes. 0 leaves the choice open.
struct Sampler {
  int wrap_s = 0;
  int wrap_t = 0;
  int mag_filter = 0;
  int min_filter = 0;
};

/// An image, either in a file or held here.
struct Texture {
  std::filesystem::path path{};
  std::string bytes{};
  /// It is looked up at `uv * scale + offset`, where v counts from the bottom.
  std::array<double, 2> scale{1, 1};
  std::array<double, 2> offset{};
  bool clamped = false;  ///< Rather than repeated.
  Sampler sampler{};     ///< Its wrapping, where it has one, goes before `clamped`.
  double rotation = 0;   ///< In radians about the top left corner, after the scale and before the offset.
  unsigned uv_set = 0;   ///< 0 for `Usage::uv`, and from 1 for the columns of `Usage::further_uv`.
  double strength = 1;   ///< Of a normal map or an occlusion map.

  [[nodiscard]] bool empty() const { return path.empty() && bytes.empty(); }

  /// Along u and along v.
  [[nodiscard]] std::array<int, 2> wrapping() const {
    const int otherwise = clamped ? gl::clamp_to_edge : gl::repeat;
    return {sampler.wrap_s != 0 ? sampler.wrap_s : otherwise, sampler.wrap_t != 0 ? sampler.wrap_t : otherwise};
  }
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
  double alpha_cutoff = 0.5;  ///< For `AlphaMode::mask`.
  bool double_sided = false;
  Texture metallic_roughness_map{};  ///< Roughness in green, and metalness in blue.
  Texture occlusion_map{};
  /// Further properties such as a clear coat, as text that only the glTF codec reads, and the maps that it names.
  std::string extensions{};
  std::vector<Texture> extension_maps{};
};

/// The names of what a material has beyond its colours and its colour, normal and emission maps, for the losses of a
/// format that holds only those.
inline std::vector<std::string> advanced_properties(const Material& material) {
  std::vector<std::string> names;
  if (!material.metallic_roughness_map.empty() || !material.occlusion_map.empty())
    names.emplace_back("roughness and occlusion maps");
  if (!material.extensions.empty()) names.emplace_back("material extensions");
  for (const Texture* map : {&material.colour_map, &material.normal_map, &material.emission_map}) {
    if (map->rotation != 0 || map->uv_set != 0) names.emplace_back("maps that are turned or use further UVs");
  }
  return names;
}

/// Parts find their material by name, so each needs one of its own.
class MaterialNames {
 public:
  /// The name itself if it is still free, and otherwise with the number of earlier materials after it.
  std::string take(std::string name) {
    if (name.empty()) name = "material";
    while (!taken_.insert(name).second) name += "_" + std::to_string(taken_.size());
    return name;
  }

 private:
  std::unordered_set<std::string> taken_;
};

}  // namespace meshweld
