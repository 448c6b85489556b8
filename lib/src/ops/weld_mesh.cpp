#include "meshweld/weld_mesh.hpp"

#include "mesh/attribute_matcher.hpp"
#include "mesh/validate.hpp"
#include "ops/merge_vertices.hpp"
#include "ops/repair/steps.hpp"
#include "ops/scope.hpp"
#include "ops/weld_together.hpp"

namespace meshweld {
namespace {

Weld search_for_merges(const Mesh& mesh, const MeshWeldOptions& options, MeshWeldReport& report) {
  const Stage stage(0.8);
  const Array<u32> labels = scope_labels(mesh, options);
  ProgressScope progress(options.weld.execution.on_progress);
  Weld found = find_merges(mesh, options, labels, resolve_tolerance(mesh, options), report);
  progress.finish();
  return found;
}

}  // namespace

MeshWeldReport weld_mesh(Mesh& mesh, const MeshWeldOptions& options) {
  MeshWeldReport report;
  with_threads(options.weld.execution.threads, [&] {
    check_mesh(mesh);
    AttributeMatcher(options).check_names(KnownAttributes(mesh));
    if (repair::steps_of(options).any()) {
      report = std::move(weld_together({&mesh}, options).front());
    } else {
      apply_merges(mesh, search_for_merges(mesh, options, report), options, report);
    }
  });
  return report;
}

}  // namespace meshweld
