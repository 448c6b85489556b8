#pragma once

#include "options.hpp"

namespace meshweld::app {

/// Returns the exit status.
int weld_command(const Options& options);

}  // namespace meshweld::app
