#include "jobs/condition.hpp"

#include "compare/inspect.hpp"
#include "jobs/stored_faces.hpp"
#include "jobs/weld_advice.hpp"
#include "mesh/bulk.hpp"
#include "mesh/floats.hpp"
#include "mesh/joined.hpp"
#include "ops/diagnosis.hpp"
#include "ops/repair/steps.hpp"
#include "ops/topology/pinches.hpp"

namespace meshweld::io {
namespace {

std::vector<const Mesh*> meshes_of(const MeshGroup& group, std::span<const Mesh> meshes) {
  std::vector<const Mesh*> members;
  members.reserve(group.size());
  for (const std::size_t mesh : group) members.push_back(&meshes[mesh]);
  return members;
}

/// In a soup, or nearly one, nothing says which faces belong together.
bool shares_vertices(const Mesh& mesh) { return 2 * mesh.vertex_count() <= mesh.faces.indices.size(); }

/// Whether the weld does to a mesh's positions and faces just what `merged_by_position` does.
bool only_merges_positions(const Mesh& mesh, const MeshWeldOptions& options) {
  const bool merges_otherwise = !mesh.attributes.empty() || uses_tolerance(options) || options.per_object ||
                                options.boundary_only || options.weld.order != Order::first ||
                                options.merge != Merge::first;
  const bool cleans_otherwise = options.keep_degenerate || options.drop_duplicate_faces || options.drop_unused;
  const bool does_more = repair::steps_of(options).any() || options.normals.kind == Normals::Kind::compute;
  return !merges_otherwise && !cleans_otherwise && !does_more;
}

u64 open_edges_after(Mesh mesh, const MeshWeldOptions& options) {
  weld_mesh(mesh, options);
  return topology(mesh.faces.view(), mesh.vertex_count()).open_edges;
}

}  // namespace

Condition::Condition(Contents& contents, const FileWeldOptions& options, const Codec& output,
                     const WriteOptions& write_options)
    : contents_(contents), options_(options), output_(output), write_options_(write_options) {
  for (const Mesh& mesh : contents.meshes()) look_before(mesh);
}

bool Condition::wants_topology() const {
  const bool is_automatic = options_.mesh.tolerance.kind() == Tolerance::Kind::automatic;
  return options_.topology || is_automatic || concerns_topology(options_.require);
}

void Condition::look_before(const Mesh& mesh) {
  OldMesh& old = old_meshes_.emplace_back(OldMesh{mesh.vertex_count()});
  const bool may_pinch = shares_vertices(mesh) && !repair::steps_of(options_.mesh).any();
  const bool has_indices = origin_of(mesh).format.shared_vertices;
  if (wants_topology() && has_indices && may_pinch) {
    old.bare = bare_faces(mesh);
    return;
  }
  if (may_pinch) old.bare.faces = {copy_of(mesh.faces.indices), copy_of(mesh.faces.offsets), mesh.faces.arity};
  if (!wants_topology()) return;
  old.becomes_its_merged_form = !has_indices && only_merges_positions(mesh, options_.mesh);
  if (old.becomes_its_merged_form) return;
  old.topology = topology_as_read(mesh);
}

MeshTopology Condition::topology_before(std::size_t mesh, const std::optional<MeshTopology>& now) const {
  const OldMesh& old = old_meshes_[mesh];
  if (old.topology) return *old.topology;
  const Mesh& welded = contents_.meshes()[mesh];
  if (!old.becomes_its_merged_form && !have_same_bare_faces(old.bare, welded)) return topology(old.bare);
  return now ? *now : topology(welded);
}

void Condition::add_to(FileReport& report) {
  report.made_non_manifold = weld_has_pinched(report);
  if (wants_topology()) add_topology_and_diagnosis(report);
  if (concerns_topology(options_.require)) report.requirement_met = report.diagnosis->topology.meets(options_.require);
  if (options_.mesh.across_primitives) return;
  for (const MeshGroup& group : contents_.groups()) {
    if (group.size() > 1 && !report.across_primitives_would_help)
      report.across_primitives_would_help = welding_together_would_close_more(group);
  }
}

void Condition::Findings::add(const Findings& more) {
  add_topology(topology, more.topology);
  add_diagnosis(diagnosis, more.diagnosis);
  surface_spans_objects = surface_spans_objects || more.surface_spans_objects;
}

Condition::Findings Condition::examine_without_indices(const Mesh& mesh) const {
  Findings found;
  for_each_stored_mesh(mesh, output_, [&](Mesh& stored) {
    if (output_.writes_floats(mesh, write_options_)) stored.positions = as_floats(stored.positions);
    stored = merged_by_position(stored, on_this_cpu());
    const Diagnosis diagnosis = diagnose_merged(stored, options_.mesh.max_gap);
    found.add({diagnosis.topology, diagnosis});
  });
  return found;
}

Condition::Findings Condition::examine_stored_meshes(const Mesh& mesh) const {
  Findings found;
  std::size_t stored_meshes = 0;
  std::optional<Mesh> fitted;
  if (output_.fit != nullptr) {
    fitted = bare_faces(mesh);
    fitted->parts = mesh.parts;
    output_.fit(*fitted);
  }
  for_each_stored_mesh(fitted ? *fitted : mesh, output_, [&](const Mesh& stored) {
    ++stored_meshes;
    if (mesh.attributes.empty()) {
      const Diagnosis diagnosis = diagnose_together({&stored}, options_.mesh.max_gap);
      found.add({diagnosis.topology, diagnosis});
    } else {
      found.add({topology(stored), diagnose_without_seams(stored)});
    }
  });
  found.surface_spans_objects = stored_meshes > 1 && is_better_whole(mesh, found.diagnosis.topology);
  return found;
}

bool Condition::is_better_whole(const Mesh& mesh, const MeshTopology& stored) const {
  if (stored.solid()) return false;
  const MeshTopology whole = mesh.attributes.empty() ? topology(mesh) : topology(without_seams(mesh, options_.mesh));
  return whole.solid() || whole.open_edges < stored.open_edges;
}

Diagnosis Condition::diagnose_without_seams(const Mesh& mesh) const {
  const Mesh seamless = without_seams(mesh, options_.mesh);
  return diagnose_together({&seamless}, options_.mesh.max_gap);
}

Diagnosis Condition::diagnose_group(const MeshGroup& group) const {
  const std::vector<const Mesh*> members = meshes_of(group, contents_.meshes());
  const bool has_seams = members.size() > 1 || !members.front()->attributes.empty();
  const bool split_as_one = members.size() == 1 || options_.mesh.across_primitives;
  if (!has_seams || !split_as_one) return diagnose_together(members, options_.mesh.max_gap);
  return diagnose_without_seams(JoinedMeshes(members).whole());
}

void Condition::add_topology_and_diagnosis(FileReport& report) {
  const std::span<const Mesh> meshes = contents_.meshes();
  std::vector<std::optional<MeshTopology>> topology_of_mesh(meshes.size());
  Findings total;
  for (const MeshGroup& group : contents_.groups()) {
    const Mesh& first = meshes[group.front()];
    const bool is_merged =
        old_meshes_[group.front()].becomes_its_merged_form && first.positions.type == Scalar::float32;
    if (!output_.traits.shared_vertices && !is_merged) {
      total.add(examine_without_indices(first));
      continue;
    }
    const bool is_fitted = output_.fit != nullptr && options_.mesh.keep_degenerate;
    if (group.size() == 1 && (is_fitted || is_cut_when_stored(first, output_))) {
      total.add(examine_stored_meshes(first));
      continue;
    }
    const Diagnosis more = is_merged ? diagnose_merged(first, options_.mesh.max_gap) : diagnose_group(group);
    add_diagnosis(total.diagnosis, more);
    const bool has_seams = group.size() > 1 || !first.attributes.empty();
    for (const std::size_t mesh : group) {
      const MeshTopology own = has_seams ? topology(meshes[mesh]) : more.topology;
      topology_of_mesh[mesh] = own;
      add_topology(total.topology, own);
    }
  }
  MeshTopology before;
  for (std::size_t mesh = 0; mesh < meshes.size(); ++mesh)
    add_topology(before, topology_before(mesh, topology_of_mesh[mesh]));
  report.topology = {before, total.topology};
  report.diagnosis = std::move(total.diagnosis);
  report.surface_spans_objects = total.surface_spans_objects;
}

bool Condition::weld_has_pinched(const FileReport& report) const {
  const std::span<const Mesh> meshes = contents_.meshes();
  u64 first_old = 0;
  u64 first_new = 0;
  for (std::size_t m = 0; m < meshes.size(); ++m) {
    const OldMesh& old = old_meshes_[m];
    if (old.bare.faces.size() != 0 && meshes[m].vertex_count() != old.vertex_count) {
      const std::span<const u32> own = std::span(report.weld.remap).subspan(first_old, old.vertex_count);
      Array<u32> remap(own.size());
      parallel_for(own.size(),
                   [&](u64 v) { remap[v] = own[v] == no_index ? no_index : own[v] - static_cast<u32>(first_new); });
      if (merging_pinches(old.bare.faces.view(), remap)) return true;
    }
    first_old += old.vertex_count;
    first_new += meshes[m].vertex_count();
  }
  return false;
}

/// With the job's own tolerance and stitching. Where it has neither but was asked for topology, with a stitch.
bool Condition::welding_together_would_close_more(const MeshGroup& group) const {
  const MeshWeldOptions& given = options_.mesh;
  const bool stitches = repair::steps_of(given).stitch || (wants_topology() && !uses_tolerance(given));
  if (!stitches && !uses_tolerance(given)) return false;
  const MeshWeldOptions exact{.weld = {.execution = on_this_cpu()}};
  const MeshWeldOptions closing{.weld = {.tolerance = given.weld.tolerance, .execution = on_this_cpu()},
                                .tolerance = given.tolerance,
                                .stitch = stitches,
                                .max_gap = given.max_gap};
  const std::vector<const Mesh*> members = meshes_of(group, contents_.meshes());
  const JoinedMeshes joined(members);
  return open_edges_after(joined.whole(), closing) < open_edges_after(joined.whole(), exact);
}

}  // namespace meshweld::io
