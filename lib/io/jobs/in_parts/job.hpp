// A weld from file to file that never holds the whole mesh in one place: under a memory limit, across ranks, or both.
#pragma once

#include "blocks/team.hpp"
#include "jobs/job.hpp"
#include "jobs/weld_job.hpp"

namespace meshweld::io {

/// Throws `NeedsWholeMesh`, by name, for an option that needs the whole mesh in one place.
void check_options_work_in_parts(FileDestination::Kind kind, const FileWeldOptions& options);

/// Collective. `limit` is the memory of each rank, or 0 for no limit. Whatever cannot work in parts throws
/// `NeedsWholeMesh`.
void weld_in_parts(blocks::Team& team, u64 limit, const WeldTask& task, const FileWeldOptions& options, Job& job,
                   FileReport& report);

}  // namespace meshweld::io
