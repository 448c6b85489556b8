// Assimp scales and turns the root of a scene to its own conventions, and differently from version to version. We keep
// the file's numbers, and note what the file declares.
#pragma once

#include <string_view>

#include "formats/assimp/assimp.hpp"
#include "mesh/origin.hpp"
#include "mesh/placement.hpp"

namespace meshweld::io {

struct SceneRoot {
  Placement placement;  ///< Without what Assimp added.
  Frame frame;
};

Placement placement_of(const aiNode& node);

SceneRoot root_of(const aiScene& scene, std::string_view extension, std::string_view file);

}  // namespace meshweld::io
