#pragma once

#include "formats/file/outputs.hpp"
#include "report.hpp"

namespace meshweld::app {

/// Welds `report.inputs` into `report.output`, and fills in the rest of the report.
void run_weld_job(const Options& options, Runner& runner, Report& report, const io::Company& company = {});

}  // namespace meshweld::app
