#pragma once

#include <string>

#include "formats/companions.hpp"

namespace meshweld::io {

/// The lines of an MTL file for one material. What MTL has no room for is noted as lost.
std::string mtl_definition(const Material& material, TextureFiles& textures, Target& target);

}  // namespace meshweld::io
