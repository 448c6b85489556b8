#include "files/weld_contents.hpp"

#include <algorithm>

#include "mesh/attribute_matcher.hpp"
#include "platform/call.hpp"

namespace meshweld::io {
namespace {

void add_topology(Topology& total, const Mesh& mesh) {
  const Topology more = topology(mesh.faces.view(), mesh.vertex_count());
  total.edges += more.edges;
  total.open_edges += more.open_edges;
  total.non_manifold_edges += more.non_manifold_edges;
  total.parts += more.parts;
}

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

void add_weld(MeshWeldReport& total, const MeshWeldReport& more, u64 first_vertex) {
  for (const u32 vertex : more.remap)
    total.remap.push_back(vertex == no_index ? vertex : static_cast<u32>(first_vertex + vertex));
  total.face_sources.clear();
  total.degenerate_faces += more.degenerate_faces;
  total.duplicate_faces += more.duplicate_faces;
  total.unused_vertices += more.unused_vertices;
  total.largest_move = std::max(total.largest_move, more.largest_move);
  total.tolerance = std::max(total.tolerance, more.tolerance);
  total.kept_apart += more.kept_apart;
  for (const std::string& name : more.kept_apart_by) add_once(total.kept_apart_by, name);
  if (more.device == Device::cuda) total.device = more.device;
}

/// A name is unknown only if no mesh has it.
void check_names(std::span<const Mesh> meshes, const MeshWeldOptions& options) {
  KnownAttributes known;
  for (const Mesh& mesh : meshes) known.add(mesh);
  AttributeMatcher(options).check_names(known);
}

}  // namespace

void weld_contents(Contents& contents, const MeshWeldOptions& options, DocumentReport& report) {
  MeshWeldOptions shared = options;
  shared.weld.execution = without_handler(options.weld.execution);
  const std::span<Mesh> meshes = contents.meshes();
  check_names(meshes, shared);

  for (std::size_t m = 0; m < meshes.size(); ++m) {
    const Stage stage(1.0 / static_cast<double>(meshes.size() - m));
    Mesh& mesh = meshes[m];
    report.vertices.before += mesh.vertex_count();
    report.faces.before += mesh.faces.size();
    if (report.topology) add_topology(report.topology->before, mesh);

    MeshWeldReport welded = weld_mesh(mesh, without_unknown_names(shared, mesh));
    if (m == 0) {
      report.weld = std::move(welded);
    } else {
      if (welded.tolerance != report.weld.tolerance) report.tolerances_differ = true;
      add_weld(report.weld, welded, report.vertices.after);
    }

    report.faces.after += mesh.faces.size();
    if (report.topology) add_topology(report.topology->after, mesh);
    add_bounds(report.bounds, bounds(mesh.positions.view()));
    contents.fit(m);
    report.vertices.after += mesh.vertex_count();
  }
}

}  // namespace meshweld::io
