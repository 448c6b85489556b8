#include "preview/shape_cache.hpp"

#include "compare/inspect.hpp"
#include "mesh/joined.hpp"
#include "ops/diagnosis.hpp"

namespace meshweld::io {
namespace {

/// Whether it is painted as triangles and nothing else, with no stored normals or colours.
bool is_plain(const Mesh& mesh) {
  const Elements& faces = mesh.faces;
  const bool has_values = !mesh.attributes.empty() || !faces.corner_attributes.empty() ||
                          find_column(faces.attributes, Usage::color) != nullptr;
  const bool has_triangles = faces.size() != 0 && faces.offsets.empty() && faces.arity == 3;
  return has_triangles && !has_values && mesh.lines.size() + mesh.points.size() == 0;
}

}  // namespace

void ShapeCache::turn_to(const Mesh& mesh) {
  Mesh merged = merged_by_position(mesh, on_this_cpu());
  if (have_same_bare_faces(merged, merged_)) return;
  merged_ = std::move(merged);
  plain_painting_.reset();
  t_junctions_.reset();
}

std::shared_ptr<const Painting> ShapeCache::painting_of(const Mesh& mesh, const Camera& camera) {
  if (!is_plain(mesh)) return std::make_shared<Painting>(mesh, camera);
  if (!plain_painting_) plain_painting_ = std::make_shared<Painting>(mesh, camera);
  return plain_painting_;
}

const std::vector<Point3>& ShapeCache::t_junctions() {
  if (!t_junctions_) t_junctions_ = find_t_junctions(merged_, default_max_gap);
  return *t_junctions_;
}

}  // namespace meshweld::io
