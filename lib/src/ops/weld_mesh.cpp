#include "meshweld/weld_mesh.hpp"

#include <utility>

#include "mesh/apply.hpp"
#include "mesh/attribute_key.hpp"
#include "mesh/columns.hpp"
#include "mesh/parts.hpp"
#include "mesh/validate.hpp"
#include "meshweld/apply.hpp"
#include "ops/scope.hpp"
#include "weld/clean_faces.hpp"

namespace meshweld {
namespace {

Weld find_merges(const Mesh& mesh, const MeshWeldOptions& options, MeshWeldReport& report) {
  const AttributeKey key(mesh, options);
  const Array<u32> labels = scope_labels(mesh, options);
  WeldOptions how = options.weld;
  const ProgressHandler on_progress = std::exchange(how.execution.on_progress, {});
  ProgressScope progress(on_progress);
  if (!options.tolerance.is_exact()) {
    const Stage stage(options.tolerance.kind() == Tolerance::Kind::automatic ? 0.7 : 0.05);
    how.tolerance = options.tolerance.distance_for(mesh.positions.view(), mesh.faces.view(), how.execution);
  }
  const Vertices vertices{mesh.positions.view(), key.attributes(), labels.empty() ? nullptr : labels.data()};
  Weld found = weld(vertices, how);
  progress.finish();
  report.tolerance = how.tolerance;
  report.device = found.device;
  const WeldEffects effects = weld_effects(vertices, view_of(found), how);
  report.largest_move = effects.largest_move;
  report.kept_apart = effects.kept_apart;
  report.kept_apart_by = key.column_names(effects.kept_apart_by);
  return found;
}

bool is_deformable(const Mesh& mesh) {
  return find_column(mesh.attributes, Usage::skin_joints) != nullptr ||
         find_column(mesh.attributes, Usage::morph_offset) != nullptr;
}

void clean_up(Mesh& mesh, const Weld& found, const MeshWeldOptions& options, MeshWeldReport& report) {
  CleanOptions cleaning{
      {}, options.keep_degenerate, options.drop_duplicate_faces, !mesh.faces.corner_attributes.empty()};
  if (report.kept_apart != 0 && !options.deformable && !is_deformable(mesh)) cleaning.clusters = found.anchors;
  if (!needs_cleaning(mesh.faces.view(), cleaning)) return;
  CleanFaces cleaned = clean_faces(mesh.faces.view(), cleaning);
  replace_elements(mesh, &Mesh::faces, cleaned);
  report.degenerate_faces = cleaned.degenerate;
  report.duplicate_faces = cleaned.duplicates;
  if (cleaned.degenerate + cleaned.duplicates != 0) report.face_sources = std::move(cleaned.face_sources);
}

}  // namespace

MeshWeldReport weld_mesh(Mesh& mesh, const MeshWeldOptions& options) {
  MeshWeldReport report;
  with_threads(options.weld.execution.threads, [&] {
    check_mesh(mesh);
    Weld found = in_stage(0.8, [&] { return find_merges(mesh, options, report); });
    renumber_vertices(mesh, found.remap, found.sources, found.anchors, options.weld.order);
    report.remap = std::move(found.remap);
    clean_up(mesh, found, options, report);
    merge_corner_values(mesh);
    if (options.drop_unused) {
      const Array<u32> kept = drop_unused_vertices(mesh);
      report.unused_vertices = kept.size() - mesh.vertex_count();
      parallel_for(report.remap.size(), [&](u64 v) { report.remap[v] = kept[report.remap[v]]; });
    }
  });
  return report;
}

}  // namespace meshweld
