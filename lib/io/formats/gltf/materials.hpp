// Between glTF's materials and `Material`.
#pragma once

#include <map>
#include <set>

#include "formats/gltf/document.hpp"

namespace meshweld::io {

inline constexpr const char* webp_extension = "EXT_texture_webp";

/// Turns a texture's offset for a v that counts from the top into that for one from the bottom, and back.
inline double flipped_v_offset(double offset, double scale) { return 1 - scale - offset; }

/// Calls `use(key, value)` for each member of a material's extensions that is a map.
template <class Use>
void for_each_extension_map(Json& extensions, const Use& use) {
  for (Json& extension : extensions) {
    if (!extension.is_object()) continue;
    for (auto& [key, value] : extension.items()) {
      if (key.ends_with("Texture")) use(key, value);
    }
  }
}

/// Where a map is looked up: a set of UVs and its KHR_texture_transform, with v counted from the top.
struct UvLookup {
  unsigned set = 0;
  std::array<double, 2> scale{1, 1};
  double rotation = 0;
  std::array<double, 2> offset{};

  bool operator==(const UvLookup&) const = default;

  static UvLookup of(const Texture& texture) {
    const double v_offset = flipped_v_offset(texture.offset[1], texture.scale[1]);
    return {texture.uv_set, texture.scale, texture.rotation, {texture.offset[0], v_offset}};
  }
  [[nodiscard]] bool transforms() const { return *this != UvLookup{set}; }
};

/// Appends the file's materials to the origin's. Most formats know one set of UVs and no transform, so for each it
/// returns the lookup that is to become its primitives' first set; its maps are described as they are after that.
std::vector<UvLookup> read_materials(const GltfDocument& document, Origin& origin, std::vector<std::string>& left_out);

/// Adds a mesh's materials to a new document as they are first used.
class MaterialWriter {
 public:
  /// The primitives have `uv_sets` sets of UVs.
  MaterialWriter(GltfDocument& document, const Mesh& mesh, std::vector<Material> materials, unsigned uv_sets,
                 Target& target);

  /// Nothing for a primitive that needs no material. Viewers heed the alpha of vertices only in one that blends.
  std::optional<u64> number_of(const std::string& name, bool has_clear_vertices);

  /// The extensions that the materials so far use.
  [[nodiscard]] const std::set<std::string>& extensions() const { return extensions_; }

 private:
  Json describe(const Material& material);
  void add_emission(Json& entry, const Material& material);
  void add_extensions(Json& entry, const Material& material);
  void add_map(Json& owner, const std::string& key, const Texture& texture);
  Json describe_map(const std::string& key, const Texture& texture);
  Json describe_transform(const UvLookup& lookup);
  u64 texture_number(u64 image, const Texture& texture);
  std::optional<u64> image_number(const Texture& texture);
  std::optional<u64> add_image(const std::string& bytes);

  GltfDocument& document_;
  Target& target_;
  References references_;
  std::vector<Material> materials_;
  unsigned uv_sets_;
  std::set<std::string> extensions_;
  std::map<std::string, std::size_t> definition_of_name_;
  std::map<std::pair<std::string, bool>, u64> material_of_use_;  ///< By its name, and whether it has to blend.
  std::map<std::filesystem::path, std::optional<u64>> image_of_file_;
  std::map<std::string, u64> image_of_bytes_;
  std::map<std::array<int, 4>, u64> sampler_of_codes_;
  std::map<std::pair<u64, std::array<int, 4>>, u64> texture_of_image_and_codes_;
};

}  // namespace meshweld::io
