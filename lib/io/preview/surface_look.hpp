#pragma once

#include "mesh/attributes.hpp"

namespace meshweld::io {

/// A mesh as triangles, with the normals and the sRGB colours that it stores. It may point at the mesh.
class SurfaceLook {
 public:
  explicit SurfaceLook(const Mesh& mesh);
  SurfaceLook(const SurfaceLook&) = delete;
  SurfaceLook& operator=(const SurfaceLook&) = delete;

  [[nodiscard]] const Mesh& mesh() const { return mesh_; }
  /// Zero where there is none.
  [[nodiscard]] Vec3<double> normal_at(u64 corner) const { return normals_.at(corner); }
  /// These are from 0 to 1, and `plain` where there is none.
  [[nodiscard]] Vec3<double> colour_at(u64 corner, const Vec3<double>& plain) const;
  [[nodiscard]] Vec3<double> colour_of_vertex(u64 vertex, const Vec3<double>& plain) const;

 private:
  std::optional<Mesh> converted_;
  const Mesh& mesh_;
  CornerValues normals_;
  CornerValues colours_;
  const Column* face_colours_;
  const Column* vertex_colours_;
};

}  // namespace meshweld::io
