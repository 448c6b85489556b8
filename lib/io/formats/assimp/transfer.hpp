// A scene's way out of the child process. `send_scene` runs there, and `receive_scene` here.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/assimp/root.hpp"
#include "formats/assimp/wire.hpp"

namespace meshweld::io {

/// Its texts point into the wire.
struct ReceivedScene {
  /// A texture is named by a path, or else is one of `images`.
  struct TextureUse {
    std::string_view path;
    u32 image;
  };
  struct Look {
    Material material;                 ///< Without its textures.
    std::array<TextureUse, 3> maps{};  ///< In the order of `scene_maps`.
  };
  struct Shape {
    Mesh mesh;
    u32 material;
  };
  struct Instance {
    u32 shape;
    std::string_view name;
    Placement placement;
  };

  Frame frame;
  std::string_view left_out;  ///< As in "animation, lights".
  std::vector<std::string_view> texture_names;
  std::vector<std::string_view> images;
  std::vector<Look> looks;
  std::vector<Shape> shapes;
  std::vector<Instance> instances;
};

inline constexpr std::array scene_maps{&Material::colour_map, &Material::normal_map, &Material::emission_map};

void send_scene(const Assimp& assimp, const aiScene& scene, const SceneRoot& root, WireWriter& wire);

/// Every count, index and number of a shape, image or material in the result has been checked.
ReceivedScene receive_scene(WireReader& wire);

}  // namespace meshweld::io
