// The formats that go through Assimp. It is loaded when first needed, so other runs do not pay for it.
#pragma once

#include "formats/codec.hpp"

namespace meshweld::io {

extern const Codec fbx_codec;
extern const Codec dae_codec;
extern const Codec other_scene_codec;  ///< Any other file whose extension Assimp knows.

/// Whether Assimp is there and knows this extension.
bool scene_reads(const std::string& extension);

/// The end of a message about an unknown format.
std::string scene_hint();

Mesh read_scene(Source& source, const std::string& extension, Origin& origin);
void write_dae(Mesh& mesh, Target& target);

}  // namespace meshweld::io
