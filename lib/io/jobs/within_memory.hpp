// Chooses between a weld in memory and one in parts.
#pragma once

#include "jobs/job.hpp"
#include "jobs/weld_job.hpp"

namespace meshweld::io {

/// A job runs in memory if it fits `memory_limit` or, without one, what the system has available. An estimate from the
/// inputs' counts says which way to try first, and a ceiling on the memory corrects it where it was too low.
void weld_within_memory(const WeldTask& task, const FileWeldOptions& options, Job& job, FileReport& report);

}  // namespace meshweld::io
