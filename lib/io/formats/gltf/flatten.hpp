#pragma once

#include "formats/gltf/document.hpp"

namespace meshweld::io {

/// The default scene as one mesh, as a viewer shows it at rest. It adds to `left_out` what that cannot hold.
Mesh flatten(const GltfDocument& document, Origin& origin, std::vector<std::string>& left_out);

}  // namespace meshweld::io
