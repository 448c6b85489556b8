#pragma once

#include "blocks/team.hpp"
#include "file/outputs.hpp"
#include "jobs/job.hpp"
#include "meshweld/weld_file.hpp"

namespace meshweld::io {

/// How a job's output gets its format, if the options name none.
enum class FormatFrom { output_name, input };

struct WeldTask {
  FileDestination::Kind kind;
  FormatFrom format_from;
  BatchContext batch{};
  blocks::Team* team = nullptr;           ///< Set for a job across ranks.
  std::optional<u64> available_memory{};  ///< In place of what the system says.
  std::vector<SkippedFile> skipped{};     ///< In the folders that were named.
  std::set<std::filesystem::path> named_folders{};
};

/// Welds `report.inputs` into `report.output`, and fills in the rest of the report; after an error, its journal.
void run_weld_job(const WeldTask& task, const FileWeldOptions& options, FileReport& report);

/// The same for a job that holds the whole mesh in memory, within a call that has been set up.
void weld_in_memory(const WeldTask& task, const FileWeldOptions& options, Job& job, FileReport& report);

/// A GPU's driver takes more memory than many limits allow, so under one it has to be asked for.
FileWeldOptions within_limit(FileWeldOptions options);

/// Refuses the options that write a further file, for a job that has no one output.
void refuse_side_files(const FileWeldOptions& options);

}  // namespace meshweld::io

namespace meshweld {

/// `weld_file` by all ranks together.
FileReport weld_file_across(const detail::Transport& transport, std::span<const std::filesystem::path> inputs,
                            const std::filesystem::path& output, const FileWeldOptions& options);

}  // namespace meshweld
