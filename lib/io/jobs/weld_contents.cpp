#include "jobs/weld_contents.hpp"

#include <algorithm>

#include "jobs/weld_advice.hpp"
#include "mesh/attribute_matcher.hpp"
#include "mesh/joined.hpp"
#include "ops/keep_solids.hpp"
#include "ops/merge_vertices.hpp"
#include "ops/normals.hpp"
#include "ops/weld_mesh.hpp"
#include "ops/weld_together.hpp"
#include "platform/call.hpp"

namespace meshweld::io {
namespace {

void add_bounds(Bounds& total, const Bounds& more) {
  if (more.empty()) return;
  if (total.empty()) {
    total = more;
    return;
  }
  for (int axis = 0; axis < 3; ++axis) {
    total.min[axis] = std::min(total.min[axis], more.min[axis]);
    total.max[axis] = std::max(total.max[axis], more.max[axis]);
  }
  total.count += more.count;
}

void add_repair(RepairReport& total, const RepairReport& more) {
  total.stitched_vertices += more.stitched_vertices;
  total.cut_edges += more.cut_edges;
  total.widest_gap = std::max(total.widest_gap, more.widest_gap);
  total.turned_faces += more.turned_faces;
  total.unorientable_parts += more.unorientable_parts;
  total.split_vertices += more.split_vertices;
}

void add_weld(MeshWeldReport& total, const MeshWeldReport& more, u64 first_vertex) {
  for (const u32 vertex : more.remap)
    total.remap.push_back(vertex == no_index ? vertex : static_cast<u32>(first_vertex + vertex));
  total.face_sources.clear();
  total.degenerate_faces += more.degenerate_faces;
  total.duplicate_faces += more.duplicate_faces;
  total.unused_vertices += more.unused_vertices;
  total.largest_move = std::max(total.largest_move, more.largest_move);
  total.tolerance = std::max(total.tolerance, more.tolerance);
  total.crease_vertices += more.crease_vertices;
  total.kept_solids = total.kept_solids || more.kept_solids;
  total.kept_apart += more.kept_apart;
  for (const std::string& name : more.kept_apart_by) add_once(total.kept_apart_by, name);
  if (more.device == Device::cuda) total.device = more.device;
  add_repair(total.repair, more.repair);
}

/// A name is unknown only if no mesh has it.
void check_names(std::span<const Mesh> meshes, const MeshWeldOptions& options) {
  KnownAttributes known;
  for (const Mesh& mesh : meshes) known.add(mesh);
  AttributeMatcher(options).check_names(known);
}

void require_all_geometry(Contents& contents, const char* option) {
  const std::optional<std::string> cause = contents.passed_through();
  if (cause) fail(ErrorCode::unsupported, "{} cannot be carried out: {}", option, *cause);
}

/// A plain weld passes through what it cannot change. Whatever was asked for beyond that has to be done everywhere.
void check_reach(Contents& contents, const MeshWeldOptions& options) {
  using Asked = std::initializer_list<std::pair<bool, const char*>>;
  const bool makes_normals = options.normals.kind == Normals::Kind::compute;
  for (const auto& [is_asked, option] :
       Asked{{options.repair, "`repair`"},
             {options.stitch, "`stitch`"},
             {options.orient, "`orient`"},
             {options.manifold, "`manifold`"},
             {makes_normals, "`normals`"},
             {options.drop_duplicate_faces, "`drop_duplicate_faces`"},
             {options.tolerance.kind() == Tolerance::Kind::automatic, "`tolerance`"}}) {
    if (is_asked) require_all_faces(contents, option);
  }
  for (const auto& [is_asked, option] : Asked{{uses_tolerance(options), "`tolerance`"},
                                              {options.weld.order == Order::sorted, "`order`"},
                                              {!options.ignore.empty(), "`ignore`"},
                                              {options.normal_angle.has_value(), "`normal_angle`"},
                                              {!options.attribute_tolerances.empty(), "`attribute_tolerances`"},
                                              {options.merge == Merge::mean, "`merge`"},
                                              {options.drop_unused, "`drop_unused`"},
                                              {options.normals.kind == Normals::Kind::drop, "`normals`"}}) {
    if (is_asked) require_all_geometry(contents, option);
  }
  const auto has_faces = [](const Mesh& mesh) { return mesh.faces.size() != 0; };
  if (makes_normals && std::ranges::none_of(contents.meshes(), has_faces))
    fail(ErrorCode::unsupported, "`normals` cannot be carried out: there are no faces to compute them from");
}

/// A solid that spans several meshes shows only when they are seen together.
bool holds_solids_to_keep(const std::vector<Mesh*>& meshes, const MeshWeldOptions& options) {
  if (!options.keep_solids) return false;
  const JoinedMeshes joined({meshes.begin(), meshes.end()});
  Array<u32> labels;
  return lock_solids(joined.whole(), true, resolve_tolerance(joined.whole(), options), labels);
}

std::vector<MeshWeldReport> weld_groups(Contents& contents, const MeshWeldOptions& options) {
  const std::span<Mesh> meshes = contents.meshes();
  std::vector<MeshWeldReport> reports(meshes.size());
  std::size_t meshes_left = meshes.size();
  const auto share_for = [&](std::size_t count) {
    return static_cast<double>(count) / static_cast<double>(std::exchange(meshes_left, meshes_left - count));
  };
  for (const MeshGroup& group : contents.groups()) {
    std::vector<Mesh*> members;
    for (const std::size_t m : group) members.push_back(&meshes[m]);
    if (group.size() > 1 && (options.across_primitives || holds_solids_to_keep(members, options))) {
      const Stage stage(share_for(group.size()));
      std::vector<MeshWeldReport> welded = weld_together(members, options);
      for (std::size_t k = 0; k < group.size(); ++k) reports[group[k]] = std::move(welded[k]);
    } else {
      for (const std::size_t m : group) {
        const Stage stage(share_for(1));
        reports[m] = weld_and_repair(meshes[m], without_unknown_names(options, meshes[m]));
      }
    }
    reports[group.front()].crease_vertices = set_normals(members, options);
  }
  return reports;
}

}  // namespace

void require_all_faces(Contents& contents, const char* option) {
  require_all_geometry(contents, option);
  if (!contents.has_strips()) return;
  fail(ErrorCode::unsupported,
       "{} cannot be carried out on triangle strips and fans, which keep their form; in another format they become "
       "triangles",
       option);
}

void reframe_contents(Contents& contents, const MeshWeldOptions& options) {
  check_weld_options(options);
  check_reach(contents, options);
  check_names(contents.meshes(), options);
  const Reframing change{options.scale, options.up};
  if (!change.is_none()) contents.reframe(change);
}

void weld_contents(Contents& contents, const MeshWeldOptions& options, DocumentReport& report) {
  MeshWeldOptions shared = options;
  shared.weld.execution = without_handler(options.weld.execution);
  const std::span<Mesh> meshes = contents.meshes();
  for (const Mesh& mesh : meshes) {
    report.vertices.before += mesh.vertex_count();
    report.faces.before += mesh.faces.size();
  }

  std::vector<MeshWeldReport> welded = weld_groups(contents, shared);
  for (std::size_t m = 0; m < meshes.size(); ++m) {
    if (m == 0) {
      report.weld = std::move(welded[m]);
    } else {
      if (welded[m].tolerance != report.weld.tolerance) report.tolerances_differ = true;
      add_weld(report.weld, welded[m], report.vertices.after);
    }
    report.faces.after += meshes[m].faces.size();
    add_bounds(report.bounds, bounds(meshes[m].positions.view()));
    contents.fit(m);
    report.vertices.after += meshes[m].vertex_count();
  }
}

}  // namespace meshweld::io
