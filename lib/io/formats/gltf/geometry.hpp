// Which primitives are edited together as one mesh.
#pragma once

#include "formats/gltf/primitive.hpp"

namespace meshweld::io {

/// One list of indices in one mode, and all the primitives that draw it.
struct Draw {
  DrawMode mode;
  std::vector<PrimitivePlace> places{};
};

/// The primitives of a glTF mesh that share their vertices, and those of other glTF meshes of the same shape.
/// With more than one draw, its mesh has a part for each.
struct Geometry {
  std::vector<Draw> draws;

  [[nodiscard]] PrimitivePlace first_place() const { return draws.front().places.front(); }
};

/// In the order of their first primitives. Each set of vertices is read once.
///
/// glTF meshes that draw different faces from one set are separate surfaces, such as levels of detail, whose faces must
/// not count as repeats of each other. Each of them gets the vertices that it uses.
std::vector<std::pair<Geometry, Mesh>> read_geometries(const GltfDocument& document,
                                                       const std::vector<PrimitivePlace>& places);

}  // namespace meshweld::io
