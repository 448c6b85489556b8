// Reads what send.cpp writes, and checks it.
#include <cmath>

#include "formats/assimp/transfer.hpp"
#include "formats/row_sizes.hpp"

namespace meshweld::io {
namespace {

ReceivedScene::Look receive_look(WireReader& wire, u64 images) {
  ReceivedScene::Look look;
  Material& material = look.material;
  material.name = wire.get_bytes();
  material.colour = wire.get<decltype(material.colour)>();
  material.emission = wire.get<decltype(material.emission)>();
  material.metallic = wire.get<double>();
  material.roughness = wire.get<double>();
  for (ReceivedScene::TextureUse& map : look.maps) {
    map.path = wire.get_bytes();
    map.image = wire.get<u32>();
    wire.require(map.image < images || map.image == no_index);
  }
  return look;
}

Column receive_column(WireReader& wire) {
  constexpr u32 most_components = 4;
  const std::string name(wire.get_bytes());
  const auto components = wire.get<u32>();
  const std::string_view bytes = wire.get_bytes();
  wire.require(components != 0 && components <= most_components);
  const u64 row_size = components * sizeof(ai_real);
  wire.require(!bytes.empty() && bytes.size() % row_size == 0);
  Column column = new_column(name, scalar_of<ai_real>(), components, bytes.size() / row_size);
  std::memcpy(column.data.data(), bytes.data(), bytes.size());
  return column;
}

void receive_elements(WireReader& wire, Mesh& mesh) {
  const u64 vertices = mesh.vertex_count();
  RowSizes sizes;
  for (u64 left = wire.get_count(sizeof(u32)); left != 0; --left) {
    const auto corners = wire.get<u32>();
    wire.require(corners != 0);
    Elements& elements = corners == 1 ? mesh.points : corners == 2 ? mesh.lines : mesh.faces;
    for (u32 corner = 0; corner < corners; ++corner) {
      elements.indices.push_back(wire.get<u32>());
      wire.require(elements.indices.back() < vertices);
    }
    if (&elements == &mesh.faces) sizes.add(corners);
  }
  sizes.move_to(mesh.faces);
}

ReceivedScene::Shape receive_shape(WireReader& wire) {
  constexpr u64 most_columns = 2 + AI_MAX_NUMBER_OF_TEXTURECOORDS + AI_MAX_NUMBER_OF_COLOR_SETS;
  ReceivedScene::Shape shape{{}, wire.get<u32>()};
  Mesh& mesh = shape.mesh;
  const auto columns = wire.get<u64>();
  wire.require(columns != 0 && columns <= most_columns);
  mesh.positions = receive_column(wire);
  wire.require(mesh.positions.components == 3);
  for (u64 column = 1; column < columns; ++column) {
    mesh.attributes.push_back(receive_column(wire));
    wire.require(mesh.attributes.back().rows() == mesh.vertex_count());
  }
  receive_elements(wire, mesh);
  return shape;
}

Frame receive_frame(WireReader& wire) {
  const auto unit = wire.get<double>();
  const auto up = wire.get<u32>();
  wire.require(unit >= 0 && std::isfinite(unit) && up <= static_cast<u32>(UpAxis::z));
  return {unit, static_cast<UpAxis>(up)};
}

}  // namespace

ReceivedScene receive_scene(WireReader& wire) {
  ReceivedScene scene;
  scene.frame = receive_frame(wire);
  scene.left_out = wire.get_bytes();
  for (u64 left = wire.get_count(sizeof(u64)); left != 0; --left) scene.texture_names.push_back(wire.get_bytes());
  for (u64 left = wire.get_count(sizeof(u64)); left != 0; --left) scene.images.push_back(wire.get_bytes());
  for (u64 left = wire.get_count(sizeof(u64)); left != 0; --left)
    scene.looks.push_back(receive_look(wire, scene.images.size()));
  for (u64 left = wire.get_count(sizeof(u64)); left != 0; --left) scene.shapes.push_back(receive_shape(wire));
  for (auto shape = wire.get<u32>(); shape != no_index; shape = wire.get<u32>()) {
    wire.require(shape < scene.shapes.size());
    const std::string_view name = wire.get_bytes();
    scene.instances.push_back({shape, name, {wire.get<decltype(Placement::rows)>()}});
  }
  return scene;
}

}  // namespace meshweld::io
