#include "ops/normal_followers.hpp"

#include <set>

#include "mesh/append.hpp"
#include "mesh/attributes.hpp"
#include "mesh/face_geometry.hpp"
#include "mesh/floats.hpp"
#include "mesh/joined.hpp"
#include "meshweld/normals.hpp"
#include "meshweld/weld.hpp"

namespace meshweld {
namespace {

/// A smaller change to a unit vector is not made. So sparse targets stay sparse, and right tangents keep their bits.
constexpr double least_change = 1e-5;

Column* find_vectors(Mesh& mesh, const ColumnKey& key) {
  Column* column = find_column(mesh.attributes, key);
  return column != nullptr && !column->is_list() && column->components >= 3 ? column : nullptr;
}

void set_vector(Column& floats, u64 row, const Point3& vector) {
  store(floats.data.data() + row * floats.components * sizeof(float), vec3_cast<float>(vector));
}

/// The nearest unit vector at right angles to a unit normal.
Point3 upright(const Point3& tangent, const Point3& normal) {
  const auto without_normal = [&](const Point3& v) { return unit_or_zero(v - normal * dot(v, normal)); };
  const Point3 unit = unit_or_zero(tangent);
  if (length(cross(unit, normal)) > least_change) return without_normal(unit);
  return without_normal(std::abs(normal.x) < 0.5 ? Point3{1, 0, 0} : Point3{0, 1, 0});
}

/// Adds to a row what it lacks of its aim.
void correct(Column& floats, u64 row, const Point3& lack) {
  if (length(lack) > least_change) set_vector(floats, row, vector_in(floats, row) + lack);
}

void straighten_tangents(Mesh& mesh) {
  Column* tangents = find_vectors(mesh, Usage::tangent);
  if (tangents == nullptr) return;
  *tangents = as_floats(*tangents);
  const Column& normals = *find_vectors(mesh, Usage::normal);
  parallel_for(mesh.vertex_count(), [&](u64 v) {
    const Point3 tangent = vector_in(*tangents, v);
    correct(*tangents, v, upright(tangent, vector_in(normals, v)) - tangent);
  });
}

/// What stands before the attribute in the names of each target's columns.
std::set<std::string> morph_targets(const std::vector<Mesh*>& meshes) {
  std::set<std::string> prefixes;
  for (const Mesh* mesh : meshes) {
    for (const Column& column : mesh->attributes) {
      if (morphs(column, "position") || morphs(column, "normal") || morphs(column, "tangent"))
        prefixes.insert(morph_target_of(column));
    }
  }
  return prefixes;
}

/// All the meshes as one, with the vertices of each fan in one cluster.
class RestShape {
 public:
  RestShape(const std::vector<Mesh*>& meshes, Execution execution) : meshes_(meshes), execution_(std::move(execution)) {
    std::vector<Mesh> copies;
    for (Mesh* mesh : meshes) {
      copies.push_back(bare_faces(*mesh));
      copies.back().attributes.push_back(make_column("normal", find_vectors(*mesh, Usage::normal)->view()));
    }
    whole_ = append_meshes(std::move(copies));
    fans_ = weld({whole_.positions.view(), {{whole_.attributes.front().view()}}}, {.execution = execution_}).remap;
  }

  /// For the vertices of all the meshes.
  [[nodiscard]] Column normals_of_target(const std::string& prefix) const {
    Column moved = reshape(whole_.positions, Scalar::float64, 3);
    auto* points = reinterpret_cast<Point3*>(moved.data.data());
    for (Mesh* mesh : meshes_) {
      if (const Column* offsets = find_vectors(*mesh, prefix + "position"))
        parallel_for(mesh->vertex_count(), [&](u64 v) { points[v] += vector_in(*offsets, v); });
      points += mesh->vertex_count();
    }
    const VertexNormals found =
        find_normals(moved.view(), whole_.faces.view(), {.angle = 180, .clusters = fans_, .execution = execution_});
    return make_column("normal", view_of(found.normals.data(), whole_.vertex_count(), 3));
  }

 private:
  const std::vector<Mesh*>& meshes_;
  Execution execution_;
  Mesh whole_;
  Array<u32> fans_;
};

/// The mesh's vertices start at row `first` of the target's normals.
void store_target_normals(Mesh& mesh, const std::string& prefix, const Column& normals, u64 first) {
  const std::string name = prefix + "normal";
  if (find_column(mesh.attributes, name) == nullptr) {
    if (find_vectors(mesh, prefix + "position") == nullptr) return;
    mesh.attributes.push_back({.name = name, .components = 3, .usage = Usage::morph_offset});
  }
  Column& offsets = *find_column(mesh.attributes, name);
  offsets = column_like(offsets, Scalar::float32, 3, mesh.vertex_count());
  const Column& at_rest = *find_vectors(mesh, Usage::normal);
  parallel_for(mesh.vertex_count(), [&](u64 v) {
    set_vector(offsets, v, {});
    correct(offsets, v, vector_in(normals, first + v) - vector_in(at_rest, v));
  });
}

void straighten_target_tangents(Mesh& mesh, const std::string& prefix, const Column& normals, u64 first) {
  const Column* at_rest = find_vectors(mesh, Usage::tangent);
  Column* offsets = find_vectors(mesh, prefix + "tangent");
  if (at_rest == nullptr || offsets == nullptr) return;
  *offsets = as_floats(*offsets);
  parallel_for(mesh.vertex_count(), [&](u64 v) {
    const Point3 tangent = vector_in(*at_rest, v) + vector_in(*offsets, v);
    correct(*offsets, v, upright(tangent, vector_in(normals, first + v)) - tangent);
  });
}

}  // namespace

void follow_normals(const std::vector<Mesh*>& meshes, const Execution& execution) {
  for (Mesh* mesh : meshes) straighten_tangents(*mesh);
  const std::set<std::string> targets = morph_targets(meshes);
  if (targets.empty()) return;
  const RestShape rest(meshes, execution);
  for (const std::string& prefix : targets) {
    const Column normals = rest.normals_of_target(prefix);
    u64 first = 0;
    for (Mesh* mesh : meshes) {
      store_target_normals(*mesh, prefix, normals, first);
      straighten_target_tangents(*mesh, prefix, normals, first);
      first += mesh->vertex_count();
    }
  }
}

}  // namespace meshweld
