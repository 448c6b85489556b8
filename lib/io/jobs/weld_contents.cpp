#include "jobs/weld_contents.hpp"

#include <algorithm>

#include "jobs/options.hpp"
#include "jobs/scene_units.hpp"
#include "mesh/attribute_matcher.hpp"
#include "mesh/columns.hpp"
#include "ops/plan.hpp"
#include "ops/report_fields.hpp"
#include "ops/weld_mesh.hpp"
#include "platform/call.hpp"

namespace meshweld::io {
namespace {

void add_weld(MeshWeldReport& total, const MeshWeldReport& more, u64 first_vertex) {
  for (const u32 vertex : more.remap)
    total.remap.push_back(vertex == no_index ? vertex : static_cast<u32>(first_vertex + vertex));
  total.face_sources.clear();
  add_fields(weld_fields, total, more);
  add_fields(repair_fields, total.repair, more.repair);
  total.kept_solids = total.kept_solids || more.kept_solids;
  if (more.device == Device::cuda) total.device = more.device;
}

/// A name is unknown only if no mesh has it.
void check_names(std::span<const Mesh> meshes, const MeshWeldOptions& options) {
  KnownAttributes known;
  for (const Mesh& mesh : meshes) known.add(mesh);
  AttributeMatcher(options).check_names(known);
}

/// A plain weld passes through what it cannot change. Whatever was asked for beyond that has to be done everywhere.
void check_reach(Contents& contents, const FileWeldOptions& options) {
  std::vector<Request> requests = requests_in(options);
  std::ranges::stable_sort(requests, std::greater(), [](const Request& request) { return request.needs.reach; });
  for (const auto& [option, needs] : requests) {
    if (needs.reach == Reach::nothing) break;
    if (const std::optional<std::string> cause = contents.passed_through())
      fail(ErrorCode::unsupported, "`{}` cannot be carried out: {}", option, *cause);
    if (needs.reach == Reach::faces && contents.has_strips()) {
      fail(ErrorCode::unsupported,
           "`{}` cannot be carried out on triangle strips and fans, which keep their form; in another format they "
           "become triangles",
           option);
    }
  }
  const auto has_faces = [](const Mesh& mesh) { return mesh.faces.size() != 0; };
  if (options.mesh.normals.kind == Normals::Kind::compute && std::ranges::none_of(contents.meshes(), has_faces))
    fail(ErrorCode::unsupported, "`normals` cannot be carried out: there are no faces to compute them from");
}

/// Returns a report for each mesh, and adds to the bounds.
std::vector<MeshWeldReport> weld_groups(Contents& contents, const MeshWeldOptions& options, Bounds& box) {
  const std::span<Mesh> meshes = contents.meshes();
  const std::vector<MeshGroup> groups = contents.groups();
  const std::vector<SceneUnits> units = SceneUnits::of_groups(contents, options);
  std::vector<MeshWeldReport> reports(meshes.size());
  std::size_t meshes_left = meshes.size();
  for (std::size_t number = 0; number < groups.size(); ++number) {
    const MeshGroup& group = groups[number];
    const Stage stage(static_cast<double>(group.size()) / static_cast<double>(meshes_left));
    meshes_left -= group.size();
    std::vector<Mesh*> members;
    for (const std::size_t mesh : group) members.push_back(&meshes[mesh]);
    std::vector<MeshWeldReport> welded = weld_meshes(members, units[number].to_own(options));
    for (std::size_t member = 0; member < group.size(); ++member) {
      units[number].to_scene(welded[member], options);
      reports[group[member]] = std::move(welded[member]);
      add_bounds(box, units[number].bounds_of(*members[member]));
    }
  }
  return reports;
}

}  // namespace

void decode_if_needed(Contents& contents, const FileWeldOptions& options) {
  const auto needs_geometry = [](const Request& request) { return request.needs.reach != Reach::nothing; };
  if (std::ranges::any_of(requests_in(options), needs_geometry)) contents.decode();
}

void reframe_contents(Contents& contents, const FileWeldOptions& options) {
  const Plan plan(options.mesh);
  decode_if_needed(contents, options);
  check_reach(contents, options);
  check_names(contents.meshes(), options.mesh);
  if (plan.has(Step::reframe)) contents.reframe({options.mesh.scale, options.mesh.up});
}

void weld_contents(Contents& contents, const MeshWeldOptions& options, DocumentReport& report) {
  MeshWeldOptions shared = options;
  shared.weld.execution = without_handler(options.weld.execution);
  shared.scale = 1;
  shared.up.reset();
  const std::span<Mesh> meshes = contents.meshes();
  for (const Mesh& mesh : meshes) {
    report.vertices.before += mesh.vertex_count();
    report.faces.before += mesh.faces.size();
  }

  std::vector<MeshWeldReport> welded = weld_groups(contents, shared, report.bounds);
  for (std::size_t m = 0; m < meshes.size(); ++m) {
    report.faces.after += meshes[m].faces.size();
    if (contents.fit(m)) welded[m].remap = counting(meshes[m].vertex_count());
    if (m == 0) {
      report.weld = std::move(welded[m]);
    } else {
      if (welded[m].tolerance != report.weld.tolerance) report.tolerances_differ = true;
      add_weld(report.weld, welded[m], report.vertices.after);
    }
    report.vertices.after += meshes[m].vertex_count();
  }
}

}  // namespace meshweld::io
