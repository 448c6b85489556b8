#pragma once

#include "formats/file/outputs.hpp"
#include "meshweld/weld_file.hpp"

namespace meshweld::io {

/// How a job's output gets its format, if the options name none.
enum class FormatFrom { output_name, input };

struct WeldTask {
  FileDestination::Kind kind;
  FormatFrom format_from;
  BatchContext batch{};
};

/// Welds `report.inputs` into `report.output`, and fills in the rest of the report; after an error, its journal.
void run_weld_job(const WeldTask& task, const FileWeldOptions& options, FileReport& report);

/// Refuses the options that write a further file, for a job that has no one output.
void refuse_side_files(const FileWeldOptions& options);

}  // namespace meshweld::io
