#include "jobs/job_survey.hpp"

#include "formats/stored.hpp"
#include "jobs/options.hpp"
#include "jobs/scene_units.hpp"
#include "mesh/adjacency.hpp"
#include "mesh/bulk.hpp"
#include "mesh/joined.hpp"
#include "mesh/origin.hpp"
#include "ops/plan.hpp"
#include "ops/report_fields.hpp"
#include "ops/tolerance.hpp"
#include "ops/topology/pinches.hpp"

namespace meshweld::io {
namespace {

bool wants_topology(const FileWeldOptions& options) {
  const bool is_automatic = options.mesh.tolerance.kind() == Tolerance::Kind::automatic;
  return options.topology || is_automatic || concerns_topology(options.require);
}

/// In a soup, or nearly one, nothing says which faces belong together.
bool shares_vertices(const Mesh& mesh) { return 2 * mesh.vertex_count() <= mesh.faces.indices.size(); }

MeshBefore keep_before(const Mesh& mesh, const FileWeldOptions& options, bool repairs) {
  MeshBefore before{mesh.vertex_count()};
  const bool may_pinch = shares_vertices(mesh) && !repairs;
  const bool has_indices = origin_of(mesh).format.shared_vertices;
  if (wants_topology(options) && has_indices && may_pinch) {
    before.bare = bare_faces(mesh);
    return before;
  }
  if (may_pinch) before.bare.faces = {copy_of(mesh.faces.indices), copy_of(mesh.faces.offsets), mesh.faces.arity};
  if (!wants_topology(options)) return before;
  before.is_only_merged = !has_indices && mesh.attributes.empty() && is_plain_weld(options.mesh);
  if (has_indices) {
    before.topology = topology(mesh);
  } else if (!before.is_only_merged) {
    before.merged = merged_by_position(mesh, on_this_cpu());
  }
  return before;
}

/// `now` is that of the welded mesh, if it is known.
MeshTopology topology_before(const MeshBefore& before, const Mesh& welded, const MeshTopology* now) {
  if (before.topology) return *before.topology;
  const Mesh& earlier = before.merged.vertex_count() != 0 ? before.merged : before.bare;
  if (!before.is_only_merged && !have_same_bare_faces(earlier, welded)) return topology(earlier);
  return now != nullptr ? *now : topology(welded);
}

bool has_made_non_manifold(std::span<const Mesh> meshes, const std::vector<MeshBefore>& before,
                           std::span<const u32> remap) {
  u32 first_new = 0;
  for (std::size_t m = 0; m < meshes.size(); ++m) {
    const u64 old_count = before[m].vertex_count;
    if (before[m].bare.faces.size() != 0 && meshes[m].vertex_count() != old_count) {
      Array<u32> own(old_count);
      parallel_for(old_count, [&](u64 v) { own[v] = remap[v] == no_index ? no_index : remap[v] - first_new; });
      if (merging_pinches(before[m].bare.faces.view(), own)) return true;
    }
    remap = remap.subspan(old_count);
    first_new += static_cast<u32>(meshes[m].vertex_count());
  }
  return false;
}

/// How to see the surface of meshes with seams that were welded with these options.
Sameness seams_after(const MeshWeldOptions& options) {
  return Plan(options).has(Step::split) ? Sameness::split_seams_closed : Sameness::seams_closed;
}

Stitching stitching_in(const MeshWeldOptions& options) {
  return Plan(options).has(Step::close_gaps) && options.across_primitives && !options.per_object ? Stitching::done
                                                                                                 : Stitching::untried;
}

std::optional<Sameness> seams_in_output(const Mesh& mesh, const MeshWeldOptions& options, const Codec& output) {
  if (mesh.attributes.empty() || output.traits.normals_on == NormalsOn::corners) return std::nullopt;
  return seams_after(options);
}

/// What a reader gets of a group of meshes.
struct Findings {
  std::vector<MeshTopology> by_index{};  ///< One for each mesh that is stored.
  Diagnosis diagnosis{};                 ///< With seams closed.
  bool is_of_written_meshes = false;     ///< Which are other than the job's.
  bool surface_spans_objects = false;
};

void add_surface(const std::vector<const Mesh*>& meshes, std::optional<Sameness> seams, const FileWeldOptions& options,
                 Findings& found) {
  const Mesh seamless = seams ? bare_surface_of(meshes, *seams) : Mesh();
  const Mesh& surface = seams ? seamless : *meshes.front();
  Diagnosis diagnosis = diagnose_by_index(surface, options.mesh.max_gap, stitching_in(options.mesh));
  if (concerns_topology(options.require)) add_self_intersections(surface, diagnosis);
  add_diagnosis(found.diagnosis, diagnosis);
  for (const Mesh* mesh : meshes) found.by_index.push_back(seams ? topology(*mesh) : diagnosis.topology);
}

void add_merged_surface(const Mesh& merged, const FileWeldOptions& options, Findings& found) {
  found.diagnosis = diagnose_merged(merged, options.mesh.max_gap, stitching_in(options.mesh));
  if (concerns_topology(options.require)) add_self_intersections(merged, found.diagnosis);
  found.by_index = {found.diagnosis.topology};
}

Findings survey_as_written(const Mesh& mesh, const FileWeldOptions& options, const Codec& output) {
  const std::optional<Sameness> seams = seams_in_output(mesh, options.mesh, output);
  Findings found{.is_of_written_meshes = true};
  for_each_written_mesh(mesh, output, write_options_of(options), [&](const Mesh& written) {
    if (!output.traits.shared_vertices) return add_merged_surface(written, options, found);
    add_surface({&written}, seams, options, found);
  });
  const MeshTopology& apart = found.diagnosis.topology;
  if (found.by_index.size() > 1 && !apart.solid()) {
    const MeshTopology whole = topology(bare_surface_of({&mesh}, seams.value_or(Sameness::by_index)));
    found.surface_spans_objects = whole.solid() || whole.open_edges < apart.open_edges;
  }
  return found;
}

Findings survey_group(const std::vector<const Mesh*>& meshes, const MeshBefore& before, const FileWeldOptions& options,
                      const Codec& output) {
  const Mesh& first = *meshes.front();
  const bool is_merged = before.is_only_merged && first.positions.type == Scalar::float32;
  // The weld has split what a format with indices would, but it may have kept faces that collapse.
  const bool is_fitted =
      output.traits.shared_vertices ? output.fit != nullptr && options.mesh.keep_degenerate : !is_merged;
  if (meshes.size() == 1 && (is_fitted || is_cut_when_stored(first, output)))
    return survey_as_written(first, options, output);

  std::optional<Sameness> seams = seams_in_output(first, options.mesh, output);
  if (meshes.size() > 1) seams = options.mesh.across_primitives ? seams_after(options.mesh) : Sameness::seams_closed;
  Findings found;
  if (is_merged) {
    add_merged_surface(first, options, found);
  } else {
    add_surface(meshes, seams, options, found);
  }
  return found;
}

/// Whether the tolerance reaches from the end of one open edge to another, in meshes that were welded one by one.
bool has_open_ends_within_tolerance(const std::vector<const Mesh*>& meshes, const MeshWeldOptions& options) {
  const Mesh merged = merged_by_position(JoinedMeshes(meshes).whole(), on_this_cpu());
  const Adjacency adjacency(merged.faces.view(), merged.vertex_count());
  Array<u32> ends;
  for (const u32 edge : adjacency.open_edges()) ends.insert(ends.end(), {adjacency.from(edge), adjacency.to(edge)});
  std::ranges::sort(ends);
  ends.erase(std::unique(ends.begin(), ends.end()), ends.end());
  const WeldOptions how{.tolerance = resolve_tolerance(merged, options).tolerance, .execution = on_this_cpu()};
  return weld({take_rows(merged.positions, ends).view()}, how).sources.size() != ends.size();
}

/// `diagnosis` is that of the meshes, if they have been surveyed.
bool has_cracks_between(const std::vector<const Mesh*>& meshes, const MeshWeldOptions& options,
                        const Diagnosis* diagnosis) {
  const bool stitches = Plan(options).has(Step::close_gaps);
  if (!stitches && uses_tolerance(options) && options.tolerance.kind() != Tolerance::Kind::automatic)
    return has_open_ends_within_tolerance(meshes, options);
  if (diagnosis != nullptr) return diagnosis->remedy.stitch;
  return stitches && diagnose_by_index(bare_surface_of(meshes, Sameness::seams_closed), options.max_gap).remedy.stitch;
}

}  // namespace

std::vector<Mesh> surfaces_as_written(const Mesh& mesh, const FileWeldOptions& options, const Codec& output) {
  const bool is_scene = output.open != nullptr && closes_seams(output.traits);
  const std::optional<Sameness> seams =
      is_scene ? seams_after(options.mesh) : seams_in_output(mesh, options.mesh, output);
  std::vector<Mesh> surfaces;
  for_each_written_mesh(mesh, output, write_options_of(options), [&](Mesh& written) {
    surfaces.push_back(seams && output.traits.shared_vertices ? bare_surface_of({&written}, *seams)
                                                              : std::move(written));
  });
  return surfaces;
}

std::vector<MeshBefore> survey_before(std::span<const Mesh> meshes, const FileWeldOptions& options) {
  const bool repairs = Plan(options.mesh).repairs();
  std::vector<MeshBefore> before;
  before.reserve(meshes.size());
  for (const Mesh& mesh : meshes) before.push_back(keep_before(mesh, options, repairs));
  return before;
}

void survey_after(Contents& contents, const std::vector<MeshBefore>& before, const FileWeldOptions& options,
                  const Codec& output, FileReport& report) {
  const std::span<const Mesh> meshes = contents.meshes();
  report.made_non_manifold = has_made_non_manifold(meshes, before, report.weld.remap);
  if (wants_topology(options)) {
    report.topology.emplace();
    report.diagnosis.emplace();
  }
  const bool looks_at_groups = report.topology || !options.mesh.across_primitives;
  if (!looks_at_groups) return;
  const std::vector<MeshGroup> groups = contents.groups();
  const std::vector<SceneUnits> units = SceneUnits::of_groups(contents, options.mesh);
  for (std::size_t number = 0; number < groups.size(); ++number) {
    const MeshGroup& group = groups[number];
    FileWeldOptions own = options;
    own.mesh = units[number].to_own(options.mesh);
    std::vector<const Mesh*> members;
    for (const std::size_t mesh : group) members.push_back(&meshes[mesh]);
    std::optional<Findings> found;
    if (report.topology && report.diagnosis) {
      found = survey_group(members, before[group.front()], own, output);
      for (std::size_t member = 0; member < group.size(); ++member) {
        const MeshTopology* now = found->is_of_written_meshes ? nullptr : &found->by_index[member];
        MeshTopology earlier = topology_before(before[group[member]], *members[member], now);
        units[number].to_scene(earlier);
        add_fields(topology_fields, report.topology->before, earlier);
      }
      for (MeshTopology& after : found->by_index) {
        units[number].to_scene(after);
        add_fields(topology_fields, report.topology->after, after);
      }
      units[number].to_scene(found->diagnosis);
      add_diagnosis(*report.diagnosis, found->diagnosis);
      report.surface_spans_objects = report.surface_spans_objects || found->surface_spans_objects;
    }
    if (group.size() > 1 && !options.mesh.across_primitives && !report.across_primitives_would_help)
      report.across_primitives_would_help = has_cracks_between(members, own.mesh, found ? &found->diagnosis : nullptr);
  }
  if (report.diagnosis && concerns_topology(options.require))
    report.requirement_met = report.diagnosis->meets(options.require);
}

}  // namespace meshweld::io
