// Flattens an Assimp scene into one mesh.
#include <algorithm>
#include <map>

#include "formats/assimp/isolate.hpp"
#include "formats/assimp/scene.hpp"
#include "formats/assimp/transfer.hpp"
#include "mesh/append.hpp"
#include "mesh/columns.hpp"

namespace meshweld::io {
namespace {

/// The bytes that the scene takes once each instance has its own vertices, and each material its own images. It is a
/// double, which no sum overflows.
double flattened_size(const ReceivedScene& scene) {
  // Every vertex gets every attribute that any shape has.
  std::map<std::string, u64> attribute_sizes;
  for (const ReceivedScene::Shape& shape : scene.shapes) {
    for (const Column& column : shape.mesh.attributes)
      attribute_sizes[column.name] = std::max<u64>(attribute_sizes[column.name], column.view().row_size());
  }
  u64 vertex_size = 3 * sizeof(double);
  for (const auto& [name, size] : attribute_sizes) vertex_size += size;

  double total = 0;
  for (const ReceivedScene::Instance& instance : scene.instances) {
    const Mesh& mesh = scene.shapes[instance.shape].mesh;
    const u64 corners = mesh.faces.indices.size() + mesh.lines.indices.size() + mesh.points.indices.size();
    total += static_cast<double>(sizeof(Mesh) + sizeof(Part) + mesh.vertex_count() * vertex_size +
                                 corners * sizeof(u32) + mesh.faces.size() * sizeof(u64));
  }
  for (const ReceivedScene::Look& look : scene.looks) {
    for (const ReceivedScene::TextureUse& map : look.maps) {
      if (map.image != no_index) total += static_cast<double>(scene.images[map.image].size());
    }
  }
  return total;
}

void check_flattened_size(const ReceivedScene& scene, const Source& source) {
  const double size = flattened_size(scene);
  const auto limit = static_cast<double>(scene_limits(source.bytes().size()).memory);
  if (size <= limit) return;
  source.fail(message("its {} instances would take {:.0f} MiB as one mesh, more than the limit of {:.0f} MiB",
                      scene.instances.size(), size / mebibyte, limit / mebibyte),
              ErrorCode::too_large);
}

std::vector<Material> scene_materials(const ReceivedScene& scene, const Source& source) {
  std::vector<Material> materials;
  if (scene.looks.size() == 1 && scene.looks[0].material.name == AI_DEFAULT_MATERIAL_NAME) return materials;
  MaterialNames names;
  for (const ReceivedScene::Look& look : scene.looks) {
    Material material = look.material;
    material.name = names.take(material.name);
    for (std::size_t k = 0; k < scene_maps.size(); ++k) {
      const ReceivedScene::TextureUse& use = look.maps[k];
      Texture& texture = material.*scene_maps[k];
      if (use.image != no_index) {
        texture.bytes = scene.images[use.image];
      } else if (!use.path.empty()) {
        texture.path = source.references().locate(std::string(use.path));
      }
    }
    materials.push_back(std::move(material));
  }
  return materials;
}

Mesh flatten_instances(const ReceivedScene& scene, const std::vector<Material>& materials) {
  std::vector<Mesh> pieces;
  pieces.reserve(scene.instances.size());
  for (const ReceivedScene::Instance& instance : scene.instances) {
    poll_progress();
    const ReceivedScene::Shape& shape = scene.shapes[instance.shape];
    Mesh& piece = pieces.emplace_back(shape.mesh);
    place(piece, instance.placement);
    piece.parts.push_back({std::string(instance.name)});
    if (shape.material < materials.size()) piece.parts[0].material = materials[shape.material].name;
  }
  return append_meshes(std::move(pieces));
}

}  // namespace

Mesh read_scene(Source& source, const std::string& extension, Origin& origin) {
  const auto send = [&](const Assimp& assimp, const aiScene& imported, WireWriter& out) {
    send_scene(assimp, imported, root_of(imported, extension, source.bytes()), out);
  };
  WireReader wire = with_imported_scene({source, extension, "read", *source.notes()}, send);
  const ReceivedScene scene = receive_scene(wire);
  if (scene.instances.empty()) source.fail("Assimp finds no geometry in it");
  check_flattened_size(scene, source);

  origin.frame = scene.frame;
  origin.materials = scene_materials(scene, source);
  for (const std::string_view name : scene.texture_names)
    origin.named_files.push_back(source.references().locate(std::string(name)));
  source.lose("converted through Assimp, which reads floats; the node tree and more may be lost");
  if (!scene.left_out.empty()) source.lose(message("left out: {}", one_line(std::string(scene.left_out))));
  return flatten_instances(scene, origin.materials);
}

}  // namespace meshweld::io
