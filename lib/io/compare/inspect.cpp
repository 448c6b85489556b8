
#include <set>

#include "mesh/apply.hpp"
#include "mesh/attribute_key.hpp"
#include "mesh/bulk.hpp"
#include "mesh/columns.hpp"
#include "mesh/joined.hpp"
#include "mesh/parts.hpp"
#include "mesh/validate.hpp"
#include "meshweld/apply.hpp"
#include "meshweld/compare.hpp"
#include "meshweld/inspect.hpp"
#include "meshweld/weld_mesh.hpp"
#include "ops/diagnosis.hpp"
#include "ops/repair/close_gaps.hpp"
#include "platform/call.hpp"
#include "platform/memory.hpp"
#include "rules/bounds.hpp"
#include "weld/clean_faces.hpp"

namespace meshweld {
namespace {

void list_attributes(const Mesh& mesh, MeshInfo& info) {
  const auto add = [&](const Column& column, const std::string& on) {
    info.attributes.push_back({column.name, on, meshweld::name_of(column.type),
                               column.is_list() ? std::nullopt : std::optional(column.components)});
  };
  for (const Column& column : mesh.attributes) add(column, "vertex");
  for (const CornerColumn& column : mesh.faces.corner_attributes) add(column.values, "corner");
  for (const Column& column : mesh.faces.attributes) add(column, "face");
  for (const Column& column : mesh.lines.attributes) add(column, "line");
  for (const Table& table : mesh.tables) {
    for (const Column& column : table.columns) add(column, table.name);
  }
  std::set<std::string> seen{""};
  for (const Part& part : mesh.parts) {
    if (seen.insert(part.material).second) info.materials.push_back(part.material);
  }
}

/// An object's box holds the vertices that it uses, or if it uses none, those that it defines.
void list_objects(const Mesh& mesh, MeshInfo& info) {
  const Positions positions(mesh.positions.view());
  const std::vector<u32> numbers = number_objects(mesh);
  Extent<double> used;
  Extent<double> defined;
  MeshInfo::Object object;
  for (std::size_t p = 0; p < mesh.parts.size(); ++p) {
    for (const ElementKind& kind : element_kinds) {
      const FaceView view = (mesh.*kind.elements).view();
      const Range range = elements_of_part(mesh, p, kind);
      for (u64 c = view.start(range.begin); c < view.start(range.end); ++c) used.add(positions[view.indices[c]], 0);
    }
    for (auto [v, end] = vertices_of_part(mesh, p); v < end; ++v) defined.add(positions[v], 0);
    object.faces += elements_of_part(mesh, p).end - elements_of_part(mesh, p).begin;
    if (p + 1 < mesh.parts.size() && numbers[p + 1] == numbers[p]) continue;
    object.name = mesh.parts[p].object;
    object.bounds = (used.count != 0 ? used : defined).finish();
    if (!object.name.empty() || used.count != 0) info.objects.push_back(object);
    used = {};
    defined = {};
    object = {};
  }
  if (info.objects.empty()) info.objects.push_back({"", mesh.faces.size(), info.bounds});
}

u64 count_used_vertices(const Mesh& mesh) {
  const std::array indices{view_of(mesh.faces.indices), view_of(mesh.lines.indices), view_of(mesh.points.indices)};
  Array<u32> remap(mesh.vertex_count());
  Array<u32> kept(mesh.vertex_count());
  return find_used_vertices(indices, mesh.vertex_count(), remap.data(), kept.data());
}

void count_elements(const Mesh& mesh, MeshInfo& info) {
  const FaceView faces = mesh.faces.view();
  info.precision = mesh.positions.type == Scalar::float32 ? "float" : "double";
  info.vertices = mesh.vertex_count();
  info.faces = faces.size();
  info.lines = mesh.lines.size();
  info.points = mesh.points.size();
  info.triangles = parallel_sum(faces.size(), [&](u64 f) { return faces[f].size() == 3; });
  info.unused_vertices = mesh.vertex_count() - count_used_vertices(mesh);
}

void count_duplicates(const Mesh& mesh, const Mesh& merged, const Execution& execution, MeshInfo& info) {
  info.duplicate_vertices = mesh.vertex_count() - merged.vertex_count();
  info.degenerate_faces = mesh.faces.size() - merged.faces.size();
  info.mergeable_vertices = info.duplicate_vertices;
  if (mesh.attributes.empty() || info.duplicate_vertices == 0) return;
  const AttributeKey key(mesh, {});
  const Weld with_attributes = weld({mesh.positions.view(), key.attributes()}, {.execution = execution});
  info.mergeable_vertices = mesh.vertex_count() - with_attributes.sources.size();
}

/// A face and its copy run along each of their edges the same way, which flips the edge or crowds it.
u64 count_duplicate_faces(const Mesh& merged, const MeshTopology& topology) {
  if (topology.flipped_edges + topology.non_manifold_edges == 0) return 0;
  return clean_faces(merged.faces.view(), {.drop_duplicates = true}).duplicates;
}

}  // namespace

MeshInfo inspect(const Mesh& mesh, const Tolerance& max_gap, const Execution& execution) {
  MeshInfo info;
  run_call(execution.threads, execution.on_progress, [&] {
    const Execution inner = without_handler(execution);
    check_mesh(mesh);
    repair::check_max_gap(max_gap);
    const PageReuse reuse;
    count_elements(mesh, info);
    info.bounds = bounds(mesh.positions.view());
    list_attributes(mesh, info);
    list_objects(mesh, info);

    const Mesh merged = in_stage(0.15, [&] { return merged_by_position(mesh, inner); });
    in_stage(0.15, [&] { count_duplicates(mesh, merged, inner, info); });
    info.diagnosis = in_stage(0.3, [&] { return diagnose_merged(merged, max_gap); });
    in_stage(0.3, [&] { add_self_intersections(merged, info.diagnosis); });
    info.merged = info.diagnosis.topology;
    info.duplicate_faces = count_duplicate_faces(merged, info.merged);
    info.stored = have_same_bare_faces(mesh, merged) ? info.merged : in_stage(0.1, [&] { return topology(mesh); });
    if (info.merged.open_edges != 0) {
      const Stage stage(0.7);
      info.auto_tolerance = crack_tolerance(mesh.positions.view(), mesh.faces.view(), inner);
    }
    info.fingerprint = fingerprint(mesh);
  });
  return info;
}

}  // namespace meshweld
