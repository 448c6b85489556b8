// What a weld did, in words on standard error.
#pragma once

#include "options.hpp"

namespace meshweld::app {

void print_summary(const FileReport& report, const Options& options);

/// For one file of many: its error, or a line on what changed.
void print_outcome(const FileReport& report, const Options& options);

void print_totals(const BatchReport& report, const Options& options);

/// An error that says what is in the way, if the result is not what `--require` asks for.
void print_unmet_requirement(const FileReport& report, const Options& options);

}  // namespace meshweld::app
