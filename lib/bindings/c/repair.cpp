#include <memory>

#include "base/arguments.hpp"
#include "call.hpp"
#include "meshweld/meshweld_repair.h"
#include "meshweld/remap.hpp"

namespace meshweld::c {
namespace {

/// A result with the arrays that it points at.
struct OwningResult : meshweld_repaired {
  Mesh mesh;
  MeshWeldReport report;
  std::vector<meshweld_view> attribute_views;
};

meshweld_view view_for(const Column& column) {
  return {column.data.data(), column.rows(), static_cast<std::int32_t>(column.type), column.components, 0};
}

Elements faces_of(const meshweld_repair_job& job) {
  const View rows = view_from(&job.faces, "faces");
  check_view(rows, "faces");
  if (rows.type != Scalar::uint32) fail(ErrorCode::invalid_argument, "faces must be MESHWELD_UINT32");
  const Column packed = make_column("faces", rows);
  const std::span<const std::uint32_t> indices = packed.values<std::uint32_t>();
  Elements faces{.indices = {indices.begin(), indices.end()}, .arity = rows.components};
  if (job.offset_count != 0) faces.offsets.assign(&given(job.offsets, "offsets"), job.offsets + job.offset_count);
  return faces;
}

/// Each is named by its number, through which the options say how it is matched.
void add_attributes(const std::vector<Attribute>& attributes, Mesh& mesh, MeshWeldOptions& options) {
  for (const Attribute& attribute : attributes) {
    const std::string name = message("attribute {}", mesh.attributes.size());
    Column& column = mesh.attributes.emplace_back(make_column(name, attribute.values));
    if (attribute.match == Match::ignore) options.ignore.push_back(name);
    if (attribute.match == Match::distance) options.attribute_tolerances[name] = attribute.tolerance;
    if (attribute.match != Match::angle) continue;
    if (options.normal_angle) fail(ErrorCode::invalid_argument, "only one attribute of a repair can be its normal");
    options.normal_angle = attribute.tolerance;
    column.usage = Usage::normal;
  }
}

void describe(OwningResult& result, const Diagnosis& diagnosis) {
  const MeshTopology& topology = diagnosis.topology;
  const Mesh& mesh = result.mesh;
  const MeshWeldReport& report = result.report;
  for (const Column& column : mesh.attributes) result.attribute_views.push_back(view_for(column));
  static_cast<meshweld_repaired&>(result) = {
      .positions = view_for(mesh.positions),
      .attributes = result.attribute_views.data(),
      .indices = mesh.faces.indices.data(),
      .offsets = mesh.faces.offsets.empty() ? nullptr : mesh.faces.offsets.data(),
      .face_count = mesh.faces.size(),
      .remap = report.remap.data(),
      .face_sources = report.face_sources.empty() ? nullptr : report.face_sources.data(),
      .stitched_vertices = report.repair.stitched_vertices,
      .cut_edges = report.repair.cut_edges,
      .turned_faces = report.repair.turned_faces,
      .split_vertices = report.repair.split_vertices,
      .unorientable_parts = report.repair.unorientable_parts,
      .widest_gap = report.repair.widest_gap,
      .open_edges = topology.open_edges,
      .non_manifold_edges = topology.non_manifold_edges,
      .non_manifold_vertices = topology.non_manifold_vertices,
      .flipped_edges = topology.flipped_edges,
      .holes = topology.holes,
      .volume = topology.volume,
      .solid = topology.solid() ? 1 : 0,
      .filled_holes = report.repair.filled_holes,
      .self_intersections = diagnosis.self_intersections.value_or(0)};
}

void give_polygons_offsets(Elements& faces) {
  if (!faces.offsets.empty() || faces.arity == 3) return;
  const std::uint64_t count = faces.size();
  for (std::uint64_t face = 0; face <= count; ++face) faces.offsets.push_back(face * faces.arity);
}

std::unique_ptr<OwningResult> repaired(const meshweld_repair_job& job, const meshweld_options& weld) {
  if (weld.memory != MESHWELD_MEMORY_HOST || weld.one_based != 0 || weld.labels != nullptr)
    fail(ErrorCode::invalid_argument, "a repair takes host memory, indices that count from 0, and no labels");
  MeshWeldOptions options{.weld = weld_options_of(weld)};
  set_repair_steps(job.steps, job.max_gap, options);
  const Vertices vertices = vertices_of(&job.positions, weld);
  check_weld(vertices, options.weld);

  auto result = std::make_unique<OwningResult>();
  Mesh& mesh = result->mesh;
  limit_threads(options.weld.execution.threads, [&] {
    mesh.positions = make_column("position", vertices.positions);
    mesh.faces = faces_of(job);
    add_attributes(vertices.attributes, mesh, options);
    result->report = weld_mesh(mesh, options);
    give_polygons_offsets(mesh.faces);
    describe(*result, diagnose(mesh, 0));
  });
  return result;
}

}  // namespace
}  // namespace meshweld::c

meshweld_status meshweld_repair(const meshweld_repair_job* job, meshweld_repaired** result,
                                const meshweld_options* options) {
  using namespace meshweld::c;
  return guarded([&] {
    meshweld_repaired*& out = given(result, "result");
    out = nullptr;
    const auto known = initialised(job, "job", "MESHWELD_REPAIR_JOB_INIT");
    out = repaired(known, read_options(options)).release();
  });
}

void meshweld_repaired_destroy(meshweld_repaired* result) { delete static_cast<meshweld::c::OwningResult*>(result); }
