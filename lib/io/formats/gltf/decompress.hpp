// KHR_draco_mesh_compression, EXT_meshopt_compression and KHR_meshopt_compression.
#pragma once

#include "formats/gltf/document.hpp"

namespace meshweld::io {

inline constexpr const char* draco_extension = "KHR_draco_mesh_compression";
inline constexpr std::array meshopt_extensions{"EXT_meshopt_compression", "KHR_meshopt_compression"};

bool has_compression(const GltfDocument& document);

/// Makes it a document without those extensions, and with one buffer. Accessors and views keep their numbers.
void decompress(GltfDocument& document);

/// The first step of that. It adds the primitives' data to the buffers, and leaves the compressed bytes there.
void decode_draco(GltfDocument& document);

}  // namespace meshweld::io
