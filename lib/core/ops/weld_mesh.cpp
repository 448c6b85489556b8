// A plain weld searches one mesh for the vertices that merge, going by their positions and attributes.
//
// A repair, or a weld of several meshes as one surface, takes a longer way:
//   1. Positions alone are welded into places.
//   2. The operations of the repair edit the bare faces between the places.
//   3. Each mesh takes over the new faces, with its vertices moved to their places.
//   4. Vertices of one place merge as their attributes allow, which is rule 5 of any weld.
#include "ops/weld_mesh.hpp"

#include <deque>
#include <optional>

#include "mesh/apply.hpp"
#include "mesh/attribute_key.hpp"
#include "mesh/attribute_matcher.hpp"
#include "mesh/attributes.hpp"
#include "mesh/bulk.hpp"
#include "mesh/changes.hpp"
#include "mesh/columns.hpp"
#include "mesh/joined.hpp"
#include "mesh/patch_normals.hpp"
#include "mesh/reframing.hpp"
#include "mesh/usage.hpp"
#include "mesh/validate.hpp"
#include "meshweld/apply.hpp"
#include "meshweld/remap.hpp"
#include "ops/normals.hpp"
#include "ops/plan.hpp"
#include "ops/repair/close_gaps.hpp"
#include "ops/repair/fill_holes.hpp"
#include "ops/repair/orient.hpp"
#include "ops/repair/rebuild.hpp"
#include "ops/repair/separate.hpp"
#include "ops/repair/split.hpp"
#include "ops/scope.hpp"
#include "ops/tolerance.hpp"
#include "platform/call.hpp"
#include "platform/memory.hpp"
#include "weld/clean_faces.hpp"

namespace meshweld {
namespace {

Weld no_merges(u64 vertices) { return {counting(vertices), counting(vertices), counting(vertices)}; }

/// One mesh on its way through a plan.
struct WeldedMesh {
  Mesh& mesh;
  MeshWeldOptions options;  ///< Without the names that it lacks.
  Weld merges{};
  Changes done{};  ///< All that the steps have done so far.
  MeshWeldReport report{};
  Array<u32> faceless_vertices{};  ///< Of the input. A repair leaves them, unless `drop_unused` is set.

  void record(Changes more) { done = compose(std::move(done), std::move(more)); }
};

// ---- The steps on one mesh ----

void report_merges(WeldedMesh& welded, const Vertices& vertices, const AttributeKey& key, const WeldOptions& how) {
  const WeldEffects effects = weld_effects(vertices, view_of(welded.merges), how);
  welded.report.largest_move = effects.largest_move;
  welded.report.kept_apart = effects.kept_apart;
  welded.report.kept_apart_by = key.column_names(effects.kept_apart_by);
}

/// `labels` may be empty.
void find_merges(WeldedMesh& welded, const Array<u32>& labels, const WeldOptions& how) {
  const AttributeKey key(welded.mesh, welded.options);
  const Vertices vertices{welded.mesh.positions.view(), key.attributes(), labels.empty() ? nullptr : labels.data()};
  welded.merges = weld(vertices, how);
  report_merges(welded, vertices, key, how);
}

void merge_vertices(WeldedMesh& welded) {
  Weld& merges = welded.merges;
  const Order order = welded.options.weld.order;
  if (welded.options.merge == Merge::mean) {
    welded.report.largest_move = merge_into_means(welded.mesh, merges, order);
  } else {
    renumber_vertices(welded.mesh, merges.remap, merges.sources, merges.anchors, order);
  }
  welded.record({.remap = std::move(merges.remap)});
}

void clean_faces_of(WeldedMesh& welded) {
  Mesh& mesh = welded.mesh;
  const Weld merges = std::move(welded.merges);
  CleanOptions cleaning{.keep_degenerate = welded.options.keep_degenerate,
                        .drop_duplicates = welded.options.drop_duplicate_faces,
                        .trace_corners = !mesh.faces.corner_attributes.empty()};
  if (welded.report.kept_apart != 0 && !is_deformable(mesh, welded.options)) cleaning.clusters = merges.anchors;
  if (!needs_cleaning(mesh.faces.view(), cleaning)) return;
  CleanFaces cleaned = clean_faces(mesh.faces.view(), cleaning);
  replace_elements(mesh, &Mesh::faces, cleaned);
  if (cleaned.degenerate + cleaned.duplicates == 0) return;
  welded.record({.faces = NewFaces{.sources = std::move(cleaned.face_sources)},
                 .degenerate_faces = cleaned.degenerate,
                 .duplicate_faces = cleaned.duplicates});
}

std::vector<u32> added_faces_of(const WeldedMesh& welded) {
  if (!welded.done.faces) return {};
  const Array<u64>& sources = welded.done.faces->sources;
  return parallel_select(sources.size(), [&](u32 face) { return sources[face] == no_source; });
}

/// A mesh without seams gets none, so that it stays closed by its indices.
void shade_patches_of(WeldedMesh& welded) {
  fit_normals_to_patches(welded.mesh, added_faces_of(welded), welded.report.kept_apart != 0);
}

Array<u32> vertices_without_faces(const Mesh& mesh) {
  Array<u8> is_used = filled<u8>(mesh.vertex_count(), 0);
  parallel_for(mesh.faces.indices.size(), [flags = is_used.data(), vertices = mesh.faces.indices.data()](u64 corner) {
    raise_flag(flags[vertices[corner]]);
  });
  const std::vector<u32> unused = parallel_select(is_used.size(), [&](u32 vertex) { return is_used[vertex] == 0; });
  return {unused.begin(), unused.end()};
}

void drop_unused_of(WeldedMesh& welded) {
  Array<u32> remap = drop_unused_vertices(welded.mesh, look_up(welded.faceless_vertices, welded.done.remap));
  const u64 unused = remap.size() - welded.mesh.vertex_count();
  welded.record({.remap = std::move(remap), .unused_vertices = unused});
}

MeshWeldReport finish_report(WeldedMesh& welded) {
  MeshWeldReport& report = welded.report;
  report.remap = std::move(welded.done.remap);
  const std::vector<u32> added_faces = added_faces_of(welded);
  if (welded.done.faces) report.face_sources = std::move(welded.done.faces->sources);
  for (const u32 face : added_faces) report.face_sources[face] = face == 0 ? 0 : report.face_sources[face - 1];
  report.degenerate_faces = welded.done.degenerate_faces;
  report.duplicate_faces = welded.done.duplicate_faces;
  report.unused_vertices = welded.done.unused_vertices;
  return std::move(report);
}

// ---- The steps on meshes that are one surface ----

class SurfaceWeld {
 public:
  SurfaceWeld(std::span<WeldedMesh> members, const MeshWeldOptions& options, bool repairs)
      : members_(members), options_(options), needs_surface_(repairs || members.size() > 1) {}

  void carry_out(Step step) {
    switch (step) {
      case Step::reframe: return for_each_member([&](WeldedMesh& welded) { reframing().apply_to(welded.mesh); });
      case Step::search: return needs_surface_ ? make_surface() : search_plainly();
      case Step::close_gaps: return close_gaps(*surface_, gap_closing());
      case Step::orient: return orient(*surface_, folds());
      case Step::split: return split(*surface_, folds());
      case Step::fill_holes: return fill_holes(*surface_, options_.fill_holes, folds());
      case Step::separate_sheets: return separate_sheets(*surface_);
      case Step::merge: return needs_surface_ ? merge_from_surface() : for_each_member(merge_vertices);
      case Step::clean_faces: return for_each_member(clean_faces_of);
      case Step::shade_patches: return for_each_member(shade_patches_of);
      case Step::merge_corner_values:
        return for_each_member([](WeldedMesh& welded) { merge_corner_values(welded.mesh); });
      case Step::drop_unused: return for_each_member(drop_unused_of);
      case Step::normals: return;  // `weld_meshes` gives them to all surfaces together.
    }
  }

 private:
  [[nodiscard]] Reframing reframing() const { return {options_.scale, options_.up}; }
  [[nodiscard]] repair::Folds folds() const {
    return options_.fill_holes == FillHoles::all ? repair::Folds::wind_alike : repair::Folds::keep;
  }
  [[nodiscard]] bool keeps_collapsed_faces(const WeldedMesh& welded) const {
    return options_.keep_degenerate || is_deformable(welded.mesh, options_);
  }
  [[nodiscard]] repair::GapClosing gap_closing() const {
    const bool keeps_flat_faces =
        std::ranges::any_of(members_, [&](const WeldedMesh& welded) { return keeps_collapsed_faces(welded); });
    return {.max_gap = options_.max_gap,
            .drops_repeats = repairs_fully(options_),
            .drops_flat_faces = repairs_fully(options_) && !keeps_flat_faces,
            .filling = options_.fill_holes,
            .splits = repairs_fully(options_) || options_.manifold};
  }

  template <class Work>
  void for_each_member(const Work& step) {
    for (WeldedMesh& welded : members_) step(welded);
  }

  void report_search(Device device, bool kept_solids) {
    for (WeldedMesh& welded : members_) {
      welded.report.tolerance = how_.tolerance;
      welded.report.device = device;
    }
    members_.front().report.kept_solids = kept_solids;
  }

  void search_plainly() {
    WeldedMesh& welded = members_.front();
    const Mesh& mesh = welded.mesh;
    Array<u32> labels = scope_labels(mesh, options_);
    const bool is_bare =
        mesh.attributes.empty() && labels.empty() && !options_.weld.chain && options_.weld.order == Order::first;
    if (is_bare && options_.tolerance.kind() == Tolerance::Kind::automatic) {
      how_ = options_.weld;
      welded.merges = weld_cracks(mesh.positions.view(), mesh.faces.view(), how_);
      report_merges(welded, {mesh.positions.view()}, AttributeKey(mesh, welded.options), how_);
    } else {
      how_ = resolve_tolerance(mesh, options_);
      find_merges(welded, labels, how_);
    }
    const bool changes_mesh = welded.merges.sources.size() != mesh.vertex_count() || welded.report.largest_move != 0;
    const bool keeps_solids =
        options_.keep_solids && changes_mesh && lock_solids(mesh, !mesh.attributes.empty(), how_, labels);
    if (keeps_solids) find_merges(welded, labels, how_);
    report_search(welded.merges.device, keeps_solids);
  }

  void make_surface() {
    std::vector<const Mesh*> meshes;
    for (WeldedMesh& welded : members_) {
      if (repairs_fully(options_) && !options_.drop_unused)
        welded.faceless_vertices = vertices_without_faces(welded.mesh);
      // This throws for attributes that cannot be matched, before any mesh has changed.
      static_cast<void>(AttributeKey(welded.mesh, welded.options));
      meshes.push_back(&welded.mesh);
    }
    joined_ = std::make_unique<JoinedMeshes>(meshes);
    const Mesh& whole = joined_->whole();
    labels_ = scope_labels(whole, options_);
    how_ = resolve_tolerance(whole, options_);
    const bool has_seams = meshes.size() > 1 || !whole.attributes.empty();
    const bool keeps_solids = options_.keep_solids && lock_solids(whole, has_seams, how_, labels_);
    const Vertices positions{whole.positions.view(), {}, labels_.empty() ? nullptr : labels_.data()};
    places_ = weld(positions, how_);
    report_search(places_.device, keeps_solids);

    surface_ = std::make_unique<repair::Surface>(whole, places_);
    surface_->looks = repair::Looks(meshes, *joined_);
    if (options_.merge == Merge::mean)
      apply_means(positions, view_of(places_), {}, {{surface_->points.data.data()}}, how_);
    if (options_.per_object) {
      surface_->objects.resize(surface_->place_count());
      gather(view_of(objects_of_vertices(whole)), places_.anchors, surface_->objects.data());
    }
  }

  void merge_from_surface() {
    surface_->clear_cache();
    members_.front().report.repair = surface_->report;
    if (members_.size() == 1 && surface_->is_as_welded()) {
      merge_as_welded(members_.front());
    } else {
      for (std::size_t member = 0; member < members_.size(); ++member) rebuild_and_merge(member);
    }
    surface_.reset();
    joined_.reset();
    places_ = {};
  }

  /// The repair has found nothing to do.
  void merge_as_welded(WeldedMesh& welded) {
    if (welded.mesh.attributes.empty()) {
      welded.merges = std::move(places_);
      report_merges(welded, {welded.mesh.positions.view()}, AttributeKey(welded.mesh, welded.options), how_);
    } else {
      find_merges(welded, labels_, how_);
    }
    merge_vertices(welded);
  }

  void rebuild_and_merge(std::size_t member) {
    WeldedMesh& welded = members_[member];
    Mesh& mesh = welded.mesh;
    const repair::Share share{
        .start = joined_->start(member),
        .end = joined_->start(member + 1),
        .place_of_vertex = std::span(places_.remap).subspan(joined_->start(member).vertex, mesh.vertex_count()),
        .keeps_collapsed_faces = keeps_collapsed_faces(welded),
        .is_whole = members_.size() == 1};
    repair::Rebuilt rebuilt = rebuild(mesh, *surface_, share);
    welded.record(std::move(rebuilt.changes));
    const bool is_merged = mesh.attributes.empty() && how_.order == Order::first;
    if (!is_merged) {
      find_merges(welded, rebuilt.places, {.chain = how_.chain, .order = how_.order, .execution = on_this_cpu()});
      merge_vertices(welded);
    }
    welded.report.largest_move = rebuilt.largest_move;
  }

  std::span<WeldedMesh> members_;
  const MeshWeldOptions& options_;
  bool needs_surface_;
  WeldOptions how_;  ///< Of the search, with the tolerance as a distance.

  // From `make_surface` to `merge_from_surface`.
  std::unique_ptr<JoinedMeshes> joined_;
  Array<u32> labels_;
  Weld places_;
  std::unique_ptr<repair::Surface> surface_;
};

/// A solid that spans several meshes shows only when they are seen together.
bool holds_solids_to_keep(const std::vector<Mesh*>& meshes, const MeshWeldOptions& options) {
  if (!options.keep_solids) return false;
  const JoinedMeshes joined({meshes.begin(), meshes.end()});
  Array<u32> labels;
  return lock_solids(joined.whole(), true, resolve_tolerance(joined.whole(), options), labels);
}

}  // namespace

std::vector<MeshWeldReport> weld_meshes(const std::vector<Mesh*>& meshes, const MeshWeldOptions& options) {
  const Plan plan(options);
  MeshWeldOptions of_steps = options;
  of_steps.weld.execution = without_handler(options.weld.execution);
  // An exact weld moves nothing, and so comes out the same mesh by mesh.
  const bool is_one_surface =
      meshes.size() == 1 || (options.across_primitives && (plan.repairs() || uses_tolerance(options)));
  std::optional<PageReuse> reuse;
  if (plan.repairs()) reuse.emplace();

  std::vector<WeldedMesh> members;
  members.reserve(meshes.size());
  for (Mesh* mesh : meshes) members.push_back({*mesh, without_unknown_names(of_steps, *mesh)});
  std::deque<SurfaceWeld> surfaces;
  if (is_one_surface || holds_solids_to_keep(meshes, of_steps)) {
    surfaces.emplace_back(members, of_steps, plan.repairs());
  } else {
    for (WeldedMesh& member : members) surfaces.emplace_back(std::span(&member, 1), of_steps, plan.repairs());
  }

  const auto carry_out = [&](Step step) {
    if (step == Step::normals) {
      members.front().report.crease_vertices = set_normals(meshes, of_steps);
      return;
    }
    if (step == Step::merge && options.normals.kind == Normals::Kind::compute) {
      for (Mesh* mesh : meshes) copy_tangents_to_corners(*mesh);
    }
    for (std::size_t surface = 0; surface < surfaces.size(); ++surface) {
      const Stage stage(1.0 / static_cast<double>(surfaces.size() - surface));
      surfaces[surface].carry_out(step);
    }
  };
  plan.run(carry_out, options.weld.execution.on_progress);

  std::vector<MeshWeldReport> reports;
  reports.reserve(members.size());
  for (WeldedMesh& member : members) reports.push_back(finish_report(member));
  return reports;
}

MeshWeldReport weld_mesh(Mesh& mesh, const MeshWeldOptions& options) {
  MeshWeldReport report;
  with_threads(options.weld.execution.threads, [&] {
    check_mesh(mesh);
    AttributeMatcher(options).check_names(KnownAttributes(mesh));
    report = std::move(weld_meshes({&mesh}, options).front());
  });
  return report;
}

bool split_non_manifold(Mesh& mesh) {
  const Weld places = no_merges(mesh.vertex_count());
  repair::Surface surface(mesh, places);
  split(surface);
  surface.clear_cache();
  if (surface.is_as_welded()) return false;
  const JoinedMeshes::Start end{mesh.vertex_count(), mesh.faces.size(), mesh.faces.indices.size()};
  rebuild(mesh, surface,
          {.start = {}, .end = end, .place_of_vertex = places.remap, .keeps_collapsed_faces = true, .is_whole = true});
  return true;
}

bool is_deformable(const Mesh& mesh, const MeshWeldOptions& options) {
  return options.deformable || find_column(mesh.attributes, Usage::skin_joints) != nullptr ||
         find_column(mesh.attributes, Usage::morph_offset) != nullptr;
}

}  // namespace meshweld
