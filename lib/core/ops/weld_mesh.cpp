#include "ops/weld_mesh.hpp"

#include "base/arguments.hpp"
#include "base/message.hpp"
#include "mesh/attribute_matcher.hpp"
#include "mesh/floats.hpp"
#include "mesh/reframing.hpp"
#include "mesh/validate.hpp"
#include "ops/keep_solids.hpp"
#include "ops/merge_vertices.hpp"
#include "ops/normals.hpp"
#include "ops/repair/steps.hpp"
#include "ops/scope.hpp"
#include "ops/weld_together.hpp"
#include "platform/call.hpp"

namespace meshweld {
namespace {

Weld search_for_merges(const Mesh& mesh, const MeshWeldOptions& options, MeshWeldReport& report) {
  const Stage stage(0.8);
  Array<u32> labels = scope_labels(mesh, options);
  ProgressScope progress(options.weld.execution.on_progress);
  Weld found = resolve_and_find_merges(mesh, options, labels, report);
  if (options.keep_solids && (found.sources.size() != mesh.vertex_count() || report.largest_move != 0)) {
    WeldOptions how = options.weld;
    how.tolerance = report.tolerance;
    how.execution = without_handler(how.execution);
    report.kept_solids = lock_solids(mesh, !mesh.attributes.empty(), how, labels);
    if (report.kept_solids) found = find_merges(mesh, options, labels, how, report);
  }
  progress.finish();
  return found;
}

}  // namespace

void check_weld_options(const MeshWeldOptions& options) {
  repair::check_max_gap(options.max_gap);
  check_crease_angle(options.normals.angle);
  if (options.scale == 0 || !is_finite(options.scale))
    fail(ErrorCode::invalid_argument, "`scale` takes a finite number other than 0");
  // Readers hold coordinates in floats, whatever the file does.
  if (!std::isnormal(narrow(options.scale)))
    fail(ErrorCode::invalid_argument, "`scale` is too large or too small for a float");
}

MeshWeldReport weld_and_repair(Mesh& mesh, const MeshWeldOptions& options) {
  if (repair::steps_of(options).any()) return std::move(weld_together({&mesh}, options).front());
  MeshWeldReport report;
  apply_merges(mesh, search_for_merges(mesh, options, report), options, report);
  return report;
}

MeshWeldReport weld_mesh(Mesh& mesh, const MeshWeldOptions& options) {
  MeshWeldReport report;
  with_threads(options.weld.execution.threads, [&] {
    check_mesh(mesh);
    check_weld_options(options);
    AttributeMatcher(options).check_names(KnownAttributes(mesh));
    Reframing{options.scale, options.up}.apply_to(mesh);
    report = weld_and_repair(mesh, options);
    report.crease_vertices = set_normals({&mesh}, options);
  });
  return report;
}

}  // namespace meshweld
