#include "commands.hpp"
#include "listener.hpp"
#include "meshweld/json.hpp"
#include "summary.hpp"

namespace meshweld::app {
namespace {

std::vector<std::filesystem::path> input_paths(const Options& options) {
  return {options.inputs.begin(), options.inputs.end()};
}

/// Whoever reads of a repair wants to know whether it worked.
FileWeldOptions job_for(const Options& options) {
  FileWeldOptions job = options.weld;
  const bool repairs = job.mesh.repair || job.mesh.stitch || job.mesh.orient || job.mesh.manifold ||
                       job.mesh.fill_holes != FillHoles::none;
  if (repairs && (options.json || !options.quiet)) job.topology = true;
  return job;
}

FileDestination batch_destination(const Options& options) {
  if (options.check) return FileDestination::check();
  if (options.in_place) return FileDestination::in_place();
  return options.out_dir;
}

}  // namespace

int weld_command(const Options& options) {
  const FileWeld weld = [](std::span<const std::filesystem::path> inputs, const std::string& output,
                           const FileWeldOptions& job) { return weld_file(inputs, output, job); };
  return weld_command_with(weld, options);
}

int weld_command_with(FileWeld weld, const Options& options) {
  FileWeldOptions job = job_for(options);
  const Listener listener(options, job, job.mesh.weld.execution);
  const FileReport report = weld(input_paths(options), options.output, job);
  if (options.json) {
    print_json(to_json(report));
  } else if (!options.quiet) {
    print_summary(report, options);
  }
  print_unmet_requirement(report, options);
  return report.requirement_met.value_or(true) ? 0 : status_differs;
}

int batch_command(const Options& options) {
  FileWeldOptions job = job_for(options);
  const Listener listener(options, job, job.mesh.weld.execution);
  const auto on_file = [&](const FileReport& file) { print_outcome(file, options); };
  const BatchReport report = weld_batch(input_paths(options), batch_destination(options), job, on_file);
  if (options.json) {
    print_json(to_json(report));
  } else if (!options.quiet) {
    print_totals(report, options);
  }
  if (report.failed != 0) return status_error;
  return report.unmet != 0 || (options.check && report.changed != 0) ? status_differs : 0;
}

}  // namespace meshweld::app
