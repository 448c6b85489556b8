// Turns the properties of triangles into the colours, UVs and materials of a mesh.
#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "formats/threemf/geometry.hpp"

namespace meshweld::io::threemf {

/// What the triangles of one mesh look like.
struct Look {
  /// Faces of one material, up to the next run.
  struct Run {
    u64 first_face;
    u32 material;  ///< Or `no_index`.
  };

  Array<Colour> colours;  ///< For each corner, or none.
  Array<u32> uv_rows;     ///< For each corner, or none.
  std::vector<Run> runs{{0, no_index}};
};

/// Gathers the materials and UVs that the looks name.
class Appearance {
 public:
  Appearance(const Project& project, const Source& source, std::set<std::string>& left_out);

  Look look_of(const Object& object, const Geometry& geometry);

  std::vector<Material>& materials() { return materials_; }
  [[nodiscard]] Column uvs() const;

 private:
  /// Sets the corners of one face, and returns its material.
  u32 paint_face(const Model& model, const Properties& properties, u64 face, u64 corner_count, Look& look);
  u32 base_material(const PropertyGroup& group, u32 entry);
  u32 texture_material(const Model& model, u32 id);
  u32 first_uv_row(const PropertyGroup& group);

  const Project& project_;
  Package package_;
  std::set<std::string>& left_out_;
  std::vector<Material> materials_;
  MaterialNames names_;
  std::map<std::pair<const PropertyGroup*, u32>, u32> material_of_base_;
  std::map<const TextureResource*, u32> material_of_texture_;
  std::vector<std::array<double, 2>> uvs_;
  std::map<const PropertyGroup*, u32> first_uv_rows_;
};

/// Adds a colour for each corner to a mesh of triangles: to its faces if that says all, or else to its vertices if that
/// does, or else to its corners. Alpha is left out if all are opaque.
void add_corner_colours(Mesh& mesh, const Array<Colour>& colours);

}  // namespace meshweld::io::threemf
