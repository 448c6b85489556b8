#include "ops/merge_vertices.hpp"

#include "mesh/apply.hpp"
#include "mesh/attribute_key.hpp"
#include "mesh/columns.hpp"
#include "meshweld/apply.hpp"
#include "ops/topology/pinches.hpp"
#include "platform/call.hpp"
#include "weld/clean_faces.hpp"
#include "weld/crack_search.hpp"

namespace meshweld {
namespace {

struct CrackWeld {
  double tolerance;
  Weld weld;
};

/// `crack_tolerance`, and the weld of the positions with it, which the search has often made already.
CrackWeld weld_cracks(const View& positions, const FaceView& faces, const Execution& execution) {
  // What is never touched takes no memory.
  Weld made{Array<u32>(positions.count), Array<u32>(positions.count), Array<u32>(positions.count)};
  const WeldBuffers out{made.remap.data(), made.sources.data(), made.anchors.data()};
  const FoundCracks found =
      in_stage(0.7, [&] { return search_cracks(positions, faces, merging_pinches, out, execution); });
  if (found.welded_vertices == 0)
    return {found.tolerance, weld({positions}, {.tolerance = found.tolerance, .execution = execution})};
  made.sources.resize(found.welded_vertices);
  made.anchors.resize(found.welded_vertices);
  return {found.tolerance, std::move(made)};
}

void clean_up(Mesh& mesh, const Weld& found, const MeshWeldOptions& options, MeshWeldReport& report) {
  CleanOptions cleaning{
      {}, options.keep_degenerate, options.drop_duplicate_faces, !mesh.faces.corner_attributes.empty()};
  if (report.kept_apart != 0 && !is_deformable(mesh, options)) cleaning.clusters = found.anchors;
  if (!needs_cleaning(mesh.faces.view(), cleaning)) return;
  CleanFaces cleaned = clean_faces(mesh.faces.view(), cleaning);
  replace_elements(mesh, &Mesh::faces, cleaned);
  report.degenerate_faces = cleaned.degenerate;
  report.duplicate_faces = cleaned.duplicates;
  if (cleaned.degenerate + cleaned.duplicates != 0) report.face_sources = std::move(cleaned.face_sources);
}

void report_merges(const Vertices& vertices, const AttributeKey& key, const Weld& found, const WeldOptions& how,
                   MeshWeldReport& report) {
  report.tolerance = how.tolerance;
  report.device = found.device;
  const WeldEffects effects = weld_effects(vertices, view_of(found), how);
  report.largest_move = effects.largest_move;
  report.kept_apart = effects.kept_apart;
  report.kept_apart_by = key.column_names(effects.kept_apart_by);
}

}  // namespace

WeldOptions resolve_tolerance(const Mesh& mesh, const MeshWeldOptions& options) {
  WeldOptions how = options.weld;
  how.execution = without_handler(how.execution);
  if (options.tolerance.is_exact()) return how;
  const Stage stage(options.tolerance.kind() == Tolerance::Kind::automatic ? 0.7 : 0.05);
  how.tolerance = options.tolerance.distance_for(mesh.positions.view(), mesh.faces.view(), how.execution);
  return how;
}

Weld find_merges(const Mesh& mesh, const MeshWeldOptions& options, const Array<u32>& labels, const WeldOptions& how,
                 MeshWeldReport& report) {
  const AttributeKey key(mesh, options);
  const Vertices vertices{mesh.positions.view(), key.attributes(), labels.empty() ? nullptr : labels.data()};
  Weld found = weld(vertices, how);
  report_merges(vertices, key, found, how, report);
  return found;
}

Weld resolve_and_find_merges(const Mesh& mesh, const MeshWeldOptions& options, const Array<u32>& labels,
                             MeshWeldReport& report) {
  const bool is_plain =
      mesh.attributes.empty() && labels.empty() && !options.weld.chain && options.weld.order == Order::first;
  if (!is_plain || options.tolerance.kind() != Tolerance::Kind::automatic)
    return find_merges(mesh, options, labels, resolve_tolerance(mesh, options), report);
  const View positions = mesh.positions.view();
  CrackWeld found = weld_cracks(positions, mesh.faces.view(), without_handler(options.weld.execution));
  report_merges({positions}, AttributeKey(mesh, options), found.weld, {found.tolerance}, report);
  return std::move(found.weld);
}

bool is_deformable(const Mesh& mesh, const MeshWeldOptions& options) {
  return options.deformable || find_column(mesh.attributes, Usage::skin_joints) != nullptr ||
         find_column(mesh.attributes, Usage::morph_offset) != nullptr;
}

void apply_merges(Mesh& mesh, Weld found, const MeshWeldOptions& options, MeshWeldReport& report) {
  if (options.merge == Merge::mean) {
    report.largest_move = merge_into_means(mesh, found, options.weld.order);
  } else {
    renumber_vertices(mesh, found.remap, found.sources, found.anchors, options.weld.order);
  }
  report.remap = std::move(found.remap);
  clean_up(mesh, found, options, report);
  merge_corner_values(mesh);
  if (!options.drop_unused) return;
  const Array<u32> kept = drop_unused_vertices(mesh);
  report.unused_vertices = kept.size() - mesh.vertex_count();
  parallel_for(report.remap.size(), [&](u64 v) { report.remap[v] = kept[report.remap[v]]; });
}

}  // namespace meshweld
