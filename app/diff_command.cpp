#include <sstream>

#include "base/text.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "json.hpp"
#include "weld_step.hpp"

namespace meshweld::app {

int diff_command(const Options& options) {
  Journal journal;
  Runner runner(options, journal);
  const Execution& execution = options.weld.weld.execution;
  if (execution.device == Device::cuda) runner.stage("gpu_start", 0, "", [&] { start_cuda(execution.cuda_index); });
  std::array<Mesh, 2> meshes;
  for (int m = 0; m < 2; ++m)
    runner.stage("read", 0.3, "",
                 [&] { meshes[m] = read_mesh(options.inputs[m], runner.with_warnings(options.read)); });

  CompareOptions how{0, options.weld.ignore, options.weld.normal_angle, options.weld.attribute_tolerances, execution};
  Comparison result;
  runner.stage("compare", 1, "", [&] {
    for (const Mesh& mesh : meshes)
      how.tolerance = std::max(how.tolerance, tolerance_for(options.tolerance, mesh, execution));
    result = compare_meshes(std::move(meshes[0]), std::move(meshes[1]), how);
  });

  if (options.json) {
    print_data(to_json(result, options.inputs, how.tolerance, journal));
  } else if (!options.quiet) {
    std::istringstream lines(explain(result, printable(options.inputs[0]), printable(options.inputs[1])));
    for (std::string line; std::getline(lines, line);) print_data(printable(line) + "\n");
    std::vector<std::string> extra = result.a.extra_attributes;
    for (const std::string& name : result.b.extra_attributes) add_once(extra, name);
    if (!extra.empty()) print_line("--ignore " + join(extra, ",") + " compares the rest");
    if (options.verbose) print_line(row("time", journal.times(true)));
  }
  return result.same() ? 0 : status_differs;
}

}  // namespace meshweld::app
