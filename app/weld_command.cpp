#include "commands.hpp"
#include "console.hpp"
#include "json.hpp"
#include "plan.hpp"
#include "weld_job.hpp"

namespace meshweld::app {

int weld_command(const Options& options) {
  Report report;
  report.output = options.output;
  for (const Task& task : find_inputs(options)) report.inputs.push_back(task.input);
  check_side_files(options, report.inputs);
  Runner runner(options, report.journal);
  run_weld_job(options, runner, report);
  if (options.json) {
    print_data(to_json(report));
  } else if (!options.quiet) {
    print_summary(report, options);
  }
  return 0;
}

}  // namespace meshweld::app
