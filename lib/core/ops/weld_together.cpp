// 1. Positions alone are welded into places.
// 2. The bare faces between the places are repaired.
// 3. Each mesh takes over the new faces, with its vertices moved to their places.
// 4. Vertices of one place merge as their attributes allow, which is rule 5 of any weld.
#include "ops/weld_together.hpp"

#include "mesh/attribute_key.hpp"
#include "meshweld/apply.hpp"
#include "meshweld/remap.hpp"
#include "ops/keep_solids.hpp"
#include "ops/merge_vertices.hpp"
#include "ops/repair/rebuild.hpp"
#include "ops/repair/steps.hpp"
#include "ops/scope.hpp"
#include "platform/memory.hpp"

namespace meshweld {
namespace {

/// Makes the report of the last step one about the mesh as it was before the rebuild.
void prepend_rebuild(MeshWeldReport rebuild, MeshWeldReport& report) {
  parallel_for(rebuild.remap.size(), [&](u64 v) { rebuild.remap[v] = report.remap[rebuild.remap[v]]; });
  report.remap = std::move(rebuild.remap);
  if (report.degenerate_faces + report.duplicate_faces == 0) {
    report.face_sources = std::move(rebuild.face_sources);
  } else if (!rebuild.face_sources.empty()) {
    for (u64& source : report.face_sources) source = rebuild.face_sources[source];
  }
  report.degenerate_faces += rebuild.degenerate_faces;
  report.duplicate_faces += rebuild.duplicate_faces;
  report.largest_move = rebuild.largest_move;
}

Weld no_merges(u64 vertices) { return {counting(vertices), counting(vertices), counting(vertices)}; }

class JointWeld {
 public:
  JointWeld(const std::vector<Mesh*>& meshes, const MeshWeldOptions& options)
      : meshes_(meshes), options_(options), joined_({meshes.begin(), meshes.end()}) {}

  std::vector<MeshWeldReport> run() {
    // This throws for attributes that cannot be matched, before any mesh has changed.
    for (const Mesh* mesh : meshes_) static_cast<void>(AttributeKey(*mesh, without_unknown_names(options_, *mesh)));
    const repair::Surface surface = in_stage(0.8, [&] { return search(); });
    if (meshes_.size() == 1 && surface.is_as_welded()) return {weld_plainly(*meshes_.front(), surface)};

    std::vector<MeshWeldReport> reports;
    for (std::size_t m = 0; m < meshes_.size(); ++m) reports.push_back(rewrite(m, surface));
    reports.front().repair = surface.report;
    reports.front().kept_solids = kept_solids_;
    return reports;
  }

 private:
  repair::Surface search() {
    const Mesh& whole = joined_.whole();
    ProgressScope progress(options_.weld.execution.on_progress);
    labels_ = scope_labels(whole, options_);
    how_ = resolve_tolerance(whole, options_);
    if (options_.keep_solids) {
      const bool has_seams = meshes_.size() > 1 || !whole.attributes.empty();
      kept_solids_ = lock_solids(whole, has_seams, how_, labels_);
    }
    const Vertices positions{whole.positions.view(), {}, labels_.empty() ? nullptr : labels_.data()};
    places_ = in_stage(0.2, [&] { return weld(positions, how_); });

    repair::Surface surface(whole, places_);
    if (options_.merge == Merge::mean)
      apply_means(positions, view_of(places_), {}, {{surface.points.data.data()}}, how_);
    if (options_.per_object) {
      surface.objects.resize(surface.place_count());
      gather(view_of(objects_of_vertices(whole)), places_.anchors, surface.objects.data());
    }
    run_steps(surface, repair::steps_of(options_));
    progress.finish();
    return surface;
  }

  MeshWeldReport weld_plainly(Mesh& mesh, const repair::Surface& surface) {
    const MeshWeldOptions options = without_unknown_names(options_, mesh);
    MeshWeldReport report;
    report.device = places_.device;
    report.tolerance = how_.tolerance;
    report.repair = surface.report;
    report.kept_solids = kept_solids_;
    if (mesh.attributes.empty()) {
      report.largest_move = weld_effects({mesh.positions.view()}, view_of(places_), how_).largest_move;
    } else {
      places_ = find_merges(mesh, options, labels_, how_, report);
    }
    apply_merges(mesh, std::move(places_), options, report);
    return report;
  }

  MeshWeldReport rewrite(std::size_t number, const repair::Surface& surface) {
    Mesh& mesh = *meshes_[number];
    const MeshWeldOptions options = without_unknown_names(options_, mesh);
    const repair::Share share{
        .start = joined_.start(number),
        .end = joined_.start(number + 1),
        .place_of_vertex = std::span(places_.remap).subspan(joined_.start(number).vertex, mesh.vertex_count()),
        .keeps_collapsed_faces = options.keep_degenerate || is_deformable(mesh, options)};
    repair::Rebuilt rebuilt = rebuild(mesh, surface, share);

    MeshWeldReport report;
    const WeldOptions exact{.chain = how_.chain, .order = how_.order, .execution = on_this_cpu()};
    const bool is_merged = mesh.attributes.empty() && how_.order == Order::first;
    Weld merges =
        is_merged ? no_merges(mesh.vertex_count()) : find_merges(mesh, options, rebuilt.places, exact, report);
    apply_merges(mesh, std::move(merges), options, report);
    prepend_rebuild(std::move(rebuilt.report), report);
    report.tolerance = how_.tolerance;
    report.device = places_.device;
    return report;
  }

  const std::vector<Mesh*>& meshes_;
  const MeshWeldOptions& options_;
  const JoinedMeshes joined_;
  Array<u32> labels_;
  WeldOptions how_;
  Weld places_;
  bool kept_solids_ = false;
};

}  // namespace

std::vector<MeshWeldReport> weld_together(const std::vector<Mesh*>& meshes, const MeshWeldOptions& options) {
  const PageReuse reuse;
  return JointWeld(meshes, options).run();
}

bool split_non_manifold(Mesh& mesh) {
  const Weld places = no_merges(mesh.vertex_count());
  repair::Surface surface(mesh, places);
  run_steps(surface, {.split = true});
  if (surface.is_as_welded()) return false;
  const JoinedMeshes::Start end{mesh.vertex_count(), mesh.faces.size(), mesh.faces.indices.size()};
  rebuild(mesh, surface, {.start = {}, .end = end, .place_of_vertex = places.remap, .keeps_collapsed_faces = true});
  return true;
}

}  // namespace meshweld
