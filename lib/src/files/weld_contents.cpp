#include "files/weld_contents.hpp"

#include <algorithm>

#include "mesh/attribute_matcher.hpp"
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
    if (options.across_primitives && group.size() > 1) {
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

void reframe_contents(Contents& contents, const MeshWeldOptions& options) {
  check_weld_options(options);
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
