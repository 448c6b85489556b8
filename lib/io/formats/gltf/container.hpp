// The GLB container: a header, a chunk of JSON, a binary chunk, and perhaps more.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "file/target.hpp"

namespace meshweld::io {

/// What other programs have added to a GLB.
struct GlbAdditions {
  std::string chunks;   ///< With their headers.
  std::string trailer;  ///< The bytes after the length that the header gives.
};

struct GltfContainer {
  std::string_view json;  ///< All of a .gltf, or the first chunk of a GLB.
  std::optional<std::string_view> binary{};
  GlbAdditions additions{};
};

GltfContainer open_gltf_container(const Source& source);

/// The binary chunk starts at a multiple of `alignment` in the file.
void write_glb(std::string json, std::string binary, const GlbAdditions& additions, u64 alignment, Target& target);

/// For an output that is no GLB.
std::vector<std::string> describe(const GlbAdditions& additions);

}  // namespace meshweld::io
