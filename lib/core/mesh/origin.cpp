#include "mesh/origin.hpp"

#include "mesh/columns.hpp"

namespace meshweld {

u64 numbering_of(const Mesh& mesh) {
  Hasher hasher;
  const Stream positions = stream_of(mesh.positions.view());
  for (u64 v = 0; v < mesh.vertex_count(); ++v) positions.hash(v, hasher);
  for (const CornerColumn& column : mesh.faces.corner_attributes) hasher.add(column.values.rows());
  return u64{hasher.add(mesh.faces.size()).finish()} << 32 | mesh.vertex_count();
}

}  // namespace meshweld
