// The formats that go through Assimp. It is loaded when first needed, so other runs do not pay for it.
#pragma once

#include "formats/formats.hpp"

namespace meshweld::io {

/// Whether Assimp is there and knows this extension.
bool scene_reads(const std::string& extension);
bool scene_writes(const std::string& extension);

/// The end of a message about an unknown format.
std::string scene_hint();
/// The extensions that it writes, each after a comma.
std::string scene_exports();

Mesh read_scene(Source& source, const std::string& extension, Origin& origin);
void write_scene(Mesh& mesh, const std::string& extension, Target& target);

}  // namespace meshweld::io
