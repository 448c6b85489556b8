#include "scene/scene.hpp"

#include "mesh/append.hpp"
#include "platform/progress.hpp"

namespace meshweld::io {

Mesh flatten(Scene scene) {
  std::vector<u64> uses_left(scene.shapes.size(), 0);
  u64 vertices = 0;
  u64 corners = 0;
  for (const Scene::Instance& instance : scene.instances) {
    ++uses_left[instance.shape];
    vertices += scene.shapes[instance.shape].vertex_count();
    corners += scene.shapes[instance.shape].faces.indices.size();
  }

  Mesh all;
  all.faces.indices.reserve(corners);
  for (const Scene::Instance& instance : scene.instances) {
    report_progress(all.vertex_count(), std::max<u64>(vertices, 1));
    Mesh& shape = scene.shapes[instance.shape];
    --uses_left[instance.shape];
    Mesh placed = uses_left[instance.shape] == 0 ? std::move(shape) : Mesh(shape);
    for (Part& part : placed.parts) part.object = instance.name;
    if (instance.skin) scene.apply_skin(*instance.skin, placed);
    place(placed, instance.placement);
    append_mesh(all, std::move(placed));
    all.positions.data.reserve(vertices * all.positions.view().row_size());
  }
  return all;
}

}  // namespace meshweld::io
