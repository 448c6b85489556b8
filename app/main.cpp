#include <exception>

#include "commands.hpp"
#include "process.hpp"

namespace {

using namespace meshweld::app;

int run_command(const Options& options) {
  if (options.command == Command::info) return info_command(options);
  if (options.command == Command::diff) return diff_command(options);
  return options.output.empty() ? batch_command(options) : weld_command(options);
}

}  // namespace

int main(int argc, char** argv) {
  prepare_process(std::span(argv, argc));
  try {
    const std::optional<Options> options = parse_options(argc, argv);
    return options ? run_to_the_end(*options, run_command) : 0;
  } catch (const std::exception& error) {
    report_failure(error.what());
    return status_error;
  }
}
