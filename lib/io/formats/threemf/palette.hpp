// Turns the colours, UVs and materials of a mesh into the property groups of a new file.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "formats/threemf/project.hpp"

namespace meshweld::io::threemf {

/// A triangle has one property: a texture if it can, or else colours, or else a base material.
class Palette {
 public:
  /// Takes the colours and UVs out of a mesh of triangles.
  Palette(Mesh& mesh, Target& target);

  /// Those of the faces in some parts: one for each, or none if all are plain. Plain ones among others become white,
  /// since they would otherwise take on the object's property.
  Array<Properties> properties_of(std::size_t first_part, std::size_t end_part);

  /// The groups that those named, with ids from 1.
  void write_groups(Sink& sink) const;
  [[nodiscard]] u32 first_free_id() const { return next_id_; }
  [[nodiscard]] bool needs_material_extension() const { return colour_group_ != no_index || !textures_.empty(); }
  std::vector<NewPart> take_images() { return std::move(images_); }

 private:
  struct TextureGroup {
    u32 id;  ///< The texture has the id before it.
    std::size_t image;
    Texture placement;  ///< Without the image.
    std::unordered_map<u64, u32> entry_of_row{};
    std::vector<std::array<double, 2>> uvs{};
  };

  /// A material of the mesh, and what has been made of it.
  struct Use {
    Material material;
    u32 base = no_index;
    std::optional<std::size_t> texture{};
  };

  Use* use_of(const std::string& name);
  void add_texture(Use& use);
  Properties face_properties(u64 face, Use* use);
  [[nodiscard]] std::optional<std::array<Colour, 3>> colours_of(u64 face) const;
  std::optional<Properties> textured(u64 face, TextureGroup& group);
  Properties coloured(const std::array<Colour, 3>& colours);
  Properties of_base_material(Use& use);

  const Mesh& mesh_;
  Target& target_;
  std::map<std::string, Material> defined_;
  std::map<std::string, Use> uses_;
  Array<Colour> face_colours_;
  Array<Colour> vertex_colours_;
  Array<Colour> corner_colours_;
  Array<u32> corner_colour_rows_;
  std::optional<CornerColumn> uvs_;  ///< Two doubles a row.

  u32 next_id_ = 1;
  u32 base_group_ = no_index;
  u32 colour_group_ = no_index;
  std::vector<const Material*> bases_;
  std::unordered_map<u32, u32> entry_of_colour_;
  std::vector<Colour> colours_;
  std::vector<TextureGroup> textures_;
  std::vector<NewPart> images_;
  std::map<std::string, std::size_t> image_of_key_;  ///< By its path, or by a digest of its bytes.
};

}  // namespace meshweld::io::threemf
