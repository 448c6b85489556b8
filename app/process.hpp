// What a command does before and after its work.
#pragma once

#include <functional>
#include <span>

#include "options.hpp"

namespace meshweld::app {

/// Makes signals and closed streams harmless to files.
void prepare_process(std::span<char*> arguments);

/// Runs a command, and returns its status.
int run_to_the_end(const Options& options, const std::function<int(const Options&)>& command);

/// A program that asked for JSON gets it for a failure too, even one in the options.
void report_failure(const char* message);

}  // namespace meshweld::app
