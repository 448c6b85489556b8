#include "meshweld/weld_mesh.hpp"

#include <cmath>

#include "mesh/apply.hpp"
#include "mesh/attribute_key.hpp"
#include "mesh/columns.hpp"
#include "mesh/parts.hpp"
#include "mesh/validate.hpp"
#include "ops/scope.hpp"
#include "rules/distance.hpp"
#include "weld/clean_faces.hpp"

namespace meshweld {
namespace {

double largest_move(const View& view, const Weld& weld) {
  const Positions positions(view);
  const auto in_block = [&](u64 begin, u64 end) {
    double largest = 0;  // A non-finite vertex has not moved, and `max` passes over its NaN.
    for (u64 v = begin; v < end; ++v)
      largest = std::max(largest, squared_distance(positions[v], positions[weld.anchors[weld.remap[v]]]));
    return largest;
  };
  double largest = 0;
  for (const double found : map_blocks(view.count, in_block)) largest = std::max(largest, found);
  return std::sqrt(largest);
}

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
  Weld found = weld({mesh.positions.view(), key.attributes(), labels.empty() ? nullptr : labels.data()}, how);
  progress.finish();
  report.tolerance = how.tolerance;
  report.device = found.device;
  if (how.tolerance != 0) report.largest_move = largest_move(mesh.positions.view(), found);
  if (!mesh.attributes.empty()) {
    report.kept_apart = parallel_sum(found.sources.size(), [&](u64 v) { return found.sources[v] != found.anchors[v]; });
    if (report.kept_apart != 0) report.kept_apart_by = key.differing(found);
  }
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
    renumber_vertices(mesh, found.remap, found.sources, found.anchors);
    report.remap = std::move(found.remap);
    if (options.weld.order == Order::sorted) {
      // Which of several equal values survives depends on input order, so all are written alike.
      make_canonical(mesh.positions);
      for (Column& column : mesh.attributes) make_canonical(column);
    }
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
