#include "info.hpp"

#include <set>

#include "base/text.hpp"
#include "mesh/attribute_key.hpp"
#include "mesh/columns.hpp"
#include "mesh/parts.hpp"
#include "meshweld/compare.hpp"
#include "rules/bounds.hpp"

namespace meshweld::app {
namespace {

std::string name_of(Scalar type) {
  constexpr std::array names{"int8",   "uint8", "int16",  "uint16",  "int32",
                             "uint32", "int64", "uint64", "float32", "float64"};
  return names[static_cast<int>(type)];
}

void list_attributes(const Mesh& mesh, Info& info) {
  const auto add = [&](const Column& column, const std::string& on) {
    info.attributes.push_back(
        {column.name, on, name_of(column.type), column.is_list() ? std::nullopt : std::optional(column.components)});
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
void list_objects(const Mesh& mesh, Info& info) {
  const Positions positions(mesh.positions.view());
  const std::vector<u32> numbers = number_objects(mesh);
  Extent<double> used, defined;
  Info::Object object;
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
    used = defined = {};
    object = {};
  }
  if (info.objects.empty()) info.objects.push_back({"", mesh.faces.size(), info.bounds});
}

u64 count_unused(const Mesh& mesh) {
  Array<u32> used(mesh.vertex_count(), 0);
  for (const ElementKind& kind : element_kinds) {
    const Array<u32>& indices = (mesh.*kind.elements).indices;
    parallel_for(indices.size(), [&](u64 c) { atomic_store(used[indices[c]], 1); });
  }
  return static_cast<u64>(std::ranges::count(used, 0U));
}

}  // namespace

Mesh survey(const Mesh& mesh, const Execution& execution, Info& info) {
  const FaceView faces = mesh.faces.view();
  info.precision = mesh.positions.type == Scalar::float32 ? "float" : "double";
  info.vertices = mesh.vertex_count(), info.faces = faces.size();
  info.lines = mesh.lines.size(), info.points = mesh.points.size();
  info.triangles = parallel_sum(faces.size(), [&](u64 f) { return faces[f].size() == 3; });
  info.unused_vertices = count_unused(mesh);
  info.bounds = bounds(mesh.positions.view());
  list_attributes(mesh, info);
  list_objects(mesh, info);

  Mesh merged{.positions = mesh.positions,
              .faces = {mesh.faces.indices, mesh.faces.offsets, mesh.faces.arity},
              .origin = mesh.origin};
  const MeshWeldReport report = in_stage(0.15, [&] { return weld_mesh(merged, {.weld = {.execution = execution}}); });
  info.duplicate_vertices = info.mergeable_vertices = info.vertices - merged.vertex_count();
  info.degenerate_faces = report.degenerate_faces;
  info.duplicate_faces = clean_faces(merged.faces.view(), {.drop_duplicates = true}).duplicates;
  if (!mesh.attributes.empty() && info.duplicate_vertices != 0) {
    const AttributeKey key(mesh, {});
    const Stage stage(0.15);
    info.mergeable_vertices =
        info.vertices - weld({mesh.positions.view(), key.attributes()}, {.execution = execution}).sources.size();
  }
  info.stored = in_stage(0.2, [&] { return topology(faces, info.vertices); });
  info.merged = in_stage(0.2, [&] { return topology(merged.faces.view(), merged.vertex_count()); });
  if (info.merged.open_edges != 0)
    info.auto_tolerance = in_stage(0.7, [&] { return crack_tolerance(mesh.positions.view(), faces, execution); });
  info.fingerprint = fingerprint(mesh);
  return merged;
}

}  // namespace meshweld::app
