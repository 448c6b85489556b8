#include <algorithm>
#include <sstream>

#include "commands.hpp"
#include "listener.hpp"
#include "meshweld/json.hpp"
#include "text.hpp"

namespace meshweld::app {
namespace {

void print_comparison(const FileDiff& result, bool verbose) {
  std::istringstream lines(explain(result, printable(result.inputs[0]), printable(result.inputs[1])));
  for (std::string line; std::getline(lines, line);) print_data(printable(line) + "\n");

  std::vector<std::string> extra = result.a.extra_attributes;
  for (const std::string& name : result.b.extra_attributes) {
    if (std::ranges::count(extra, name) == 0) extra.push_back(name);
  }
  if (!extra.empty()) print_line("--ignore " + join(extra, ",") + " compares the rest");
  if (verbose) print_line(row("time", times(result, true)));
}

}  // namespace

int diff_command(const Options& options) {
  DiffOptions job = diff_options_of(options.weld);
  const Listener listener(options, job, job.compare.execution);
  const FileDiff result = diff_files(options.inputs[0], options.inputs[1], job);
  if (options.json) {
    print_json(to_json(result));
  } else if (!options.quiet) {
    print_comparison(result, options.verbose);
  }
  return result.same() ? 0 : status_differs;
}

}  // namespace meshweld::app
