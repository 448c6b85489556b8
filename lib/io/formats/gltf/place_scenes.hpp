#pragma once

#include "formats/gltf/document.hpp"
#include "mesh/placement.hpp"

namespace meshweld::io {

/// Puts the roots of the scenes under new nodes with this placement, so that skins and animation move with them.
void place_scenes(GltfDocument& document, const Placement& placement);

}  // namespace meshweld::io
