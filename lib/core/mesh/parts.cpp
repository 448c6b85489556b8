#include "mesh/parts.hpp"

namespace meshweld {

std::vector<u32> number_objects(const Mesh& mesh) {
  std::vector<u32> objects(mesh.parts.size(), 0);
  for (std::size_t p = 1; p < objects.size(); ++p) {
    const bool another = mesh.parts[p].starts_object || mesh.parts[p].object != mesh.parts[p - 1].object;
    objects[p] = objects[p - 1] + (another ? 1 : 0);
  }
  return objects;
}

}  // namespace meshweld
