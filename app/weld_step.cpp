#include "weld_step.hpp"

#include <cmath>

#include "mesh/attribute_key.hpp"
#include "mesh/columns.hpp"
#include "mesh/edges.hpp"

namespace meshweld::app {
double tolerance_for(const Tolerance& tolerance, const Mesh& mesh, const Execution& execution) {
  return tolerance.distance_for(mesh.positions.view(), mesh.faces.view(), execution);
}

namespace {

/// Faces in which fewer than three sides have a length.
u64 count_flat_faces(const Mesh& mesh) {
  const FaceView faces = mesh.faces.view();
  const Positions positions(mesh.positions.view());
  return parallel_sum(faces.size(), [&](u64 f) {
    int sides = 0;
    for_each_side(faces[f], [&](u32 a, u32 b) { sides += positions[a] == positions[b] ? 0 : 1; });
    return sides < 3;
  });
}

void add(Topology& total, const Mesh& mesh) {
  const Topology more = topology(mesh.faces.view(), mesh.vertex_count());
  total = {total.edges + more.edges, total.open_edges + more.open_edges,
           total.non_manifold_edges + more.non_manifold_edges, total.parts + more.parts};
}

void add(Bounds& total, const Bounds& more) {
  if (total.empty()) total = more;
  for (int c = 0; c < 3 && !more.empty(); ++c) {
    total.min[c] = std::min(total.min[c], more.min[c]);
    total.max[c] = std::max(total.max[c], more.max[c]);
  }
}

void add(MeshWeldReport& total, MeshWeldReport more, u64 first_vertex) {
  if (total.remap.empty()) {
    total.remap = std::move(more.remap);
  } else {
    for (const u32 v : more.remap) total.remap.push_back(v == no_index ? v : static_cast<u32>(first_vertex + v));
  }
  total.degenerate_faces += more.degenerate_faces;
  total.duplicate_faces += more.duplicate_faces;
  total.unused_vertices += more.unused_vertices;
  total.largest_move = std::max(total.largest_move, more.largest_move);
  total.kept_apart += more.kept_apart;
  for (const std::string& name : more.kept_apart_by) add_once(total.kept_apart_by, name);
  if (more.device == Device::cuda) total.device = more.device;
}

bool has_attribute(const Mesh& mesh, const std::string& name) {
  return std::ranges::any_of(
      mesh.attributes, [&](const Column& c) { return is_called(c, name) || same_word(c.component_names[0], name); });
}

}  // namespace

void weld_step(Mesh& mesh, const Options& options, Report& report) {
  MeshWeldOptions how = options.weld;
  how.weld.tolerance = tolerance_for(options.tolerance, mesh, how.weld.execution);
  if (report.vertices.before != 0 && report.tolerance != how.weld.tolerance) report.tolerances_differ = true;
  if (how.weld.tolerance != 0) report.flat_faces += count_flat_faces(mesh);
  report.tolerance = std::max(report.tolerance, how.weld.tolerance);
  report.vertices.before += mesh.vertex_count();
  report.faces.before += mesh.faces.size();
  if (options.topology && !report.topology) report.topology.emplace();
  if (report.topology) add(report.topology->before, mesh);

  add(report.weld, weld_mesh(mesh, how), report.vertices.after);

  report.vertices.after += mesh.vertex_count();
  report.faces.after += mesh.faces.size();
  if (report.topology) add(report.topology->after, mesh);
  add(report.bounds, bounds(mesh.positions.view()));
}

bool weld_primitives(io::GltfEditor& editor, const Options& options, Report& report) {
  Mesh all_names;  // A name is unknown only if no primitive has it.
  const bool changed = editor.edit([&](Mesh& mesh, bool deformable) {
    for (const Column& c : mesh.attributes) {
      if (!has_attribute(all_names, c.component_names[0]))
        all_names.attributes.push_back({c.name, c.type, 1, {}, {}, {c.component_names[0]}});
    }
    Options own = options;
    own.weld.deformable = deformable;
    std::erase_if(own.weld.ignore, [&](const std::string& name) { return !has_attribute(mesh, name); });
    std::erase_if(own.weld.attribute_tolerances, [&](const auto& entry) { return !has_attribute(mesh, entry.first); });
    const Mesh before = mesh;
    weld_step(mesh, own, report);
    if (mesh.faces.size() != 0 || before.faces.size() == 0) return;

    // glTF has no empty primitive, so one degenerate triangle stands in.
    if (mesh.vertex_count() == 0) {
      mesh.positions = take_rows(before.positions, Array<u32>{0});
      for (std::size_t a = 0; a < mesh.attributes.size(); ++a)
        mesh.attributes[a] = take_rows(before.attributes[a], Array<u32>{0});
      ++report.vertices.after;
    }
    mesh.faces.indices = {0, 0, 0};
  });
  static_cast<void>(AttributeKey(all_names, options.weld));
  return changed;
}

}  // namespace meshweld::app
