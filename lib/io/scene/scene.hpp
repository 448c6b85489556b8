// What a file with nodes shows: each shape once, and where it is placed. Every such format is flattened from this.
#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "mesh/placement.hpp"
#include "meshweld/mesh.hpp"

namespace meshweld::io {

struct Scene {
  struct Instance {
    std::size_t shape;
    std::string_view name;  ///< It becomes the object of the shape's parts.
    Placement placement;    ///< With those of all nodes above it.
    std::optional<std::uint64_t> skin{};
  };

  /// In their own coordinates. Each has a part at least, and those name its materials.
  std::vector<Mesh> shapes{};
  std::vector<Instance> instances{};
  /// Poses a copy of a shape before it is placed. A scene without skins needs none.
  std::function<void(std::uint64_t skin, Mesh& shape)> apply_skin{};
};

/// All instances in turn, as one mesh with no origin. The format has checked that its size is within its limits.
Mesh flatten(Scene scene);

}  // namespace meshweld::io
