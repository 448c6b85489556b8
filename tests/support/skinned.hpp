#pragma once

#include <string>

#include "formats/gltf/uri.hpp"
#include "support/meshes.hpp"

namespace meshweld::test {

/// The buffer of `skinned_gltf`: a quad as six loose corners, their joints and weights, and two key frames.
inline std::string skinned_buffer() {
  std::string bytes = raw(0.F, 0.F, 0.F, 1.F, 0.F, 0.F, 1.F, 1.F, 0.F, 0.F, 0.F, 0.F, 1.F, 1.F, 0.F, 0.F, 1.F, 0.F);
  bytes += std::string(6 * 4, '\0');
  for (int corner = 0; corner < 6; ++corner) bytes += raw(1.F, 0.F, 0.F, 0.F);
  return bytes + raw(0.F, 1.F) + raw(0.F, 0.F, 0.F, 0.F, 0.F, 5.F);
}

/// A glTF with a skin and an animation. `uri` stands in its JSON as it is.
inline std::string skinned_gltf(const std::string& uri = io::encode_data_uri(skinned_buffer())) {
  return R"({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 1]}],
    "nodes": [{"mesh": 0, "skin": 0}, {"name": "bone"}], "skins": [{"joints": [1]}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "JOINTS_0": 1, "WEIGHTS_0": 2}}]}],
    "animations": [{"name": "wave", "samplers": [{"input": 3, "output": 4}],
                    "channels": [{"sampler": 0, "target": {"node": 1, "path": "translation"}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 6, "min": [0, 0, 0], "max": [1, 1, 0]},
                  {"bufferView": 1, "componentType": 5121, "type": "VEC4", "count": 6},
                  {"bufferView": 2, "componentType": 5126, "type": "VEC4", "count": 6},
                  {"bufferView": 3, "componentType": 5126, "type": "SCALAR", "count": 2, "min": [0], "max": [1]},
                  {"bufferView": 4, "componentType": 5126, "type": "VEC3", "count": 2}],
    "bufferViews": [{"buffer": 0, "byteLength": 72}, {"buffer": 0, "byteOffset": 72, "byteLength": 24},
                    {"buffer": 0, "byteOffset": 96, "byteLength": 96}, {"buffer": 0, "byteOffset": 192, "byteLength": 8},
                    {"buffer": 0, "byteOffset": 200, "byteLength": 24}],
    "buffers": [{"byteLength": 224, "uri": ")" +
         uri + R"("}]})";
}

}  // namespace meshweld::test
