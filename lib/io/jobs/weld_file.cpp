#include "meshweld/weld_file.hpp"

#include "base/message.hpp"
#include "formats/file_users.hpp"
#include "jobs/inputs.hpp"
#include "jobs/side_files.hpp"
#include "jobs/weld_job.hpp"

namespace meshweld {
namespace {

/// `team` is null for a job of this process alone.
FileReport weld_into_one_file(blocks::Team* team, std::span<const std::filesystem::path> inputs,
                              const FileDestination& output, const FileWeldOptions& options) {
  io::check_destination(output, options);
  const bool has_path = output.kind() == FileDestination::Kind::path;
  FileReport report;
  const io::Inputs all = io::find_inputs(inputs, output, has_path);
  for (const io::Task& found : all.tasks) {
    if (!found.problem.empty()) throw Error(ErrorCode::io_failure, found.problem);
    report.inputs.push_back(found.input);
  }

  if (has_path) {
    report.output = output.path();
    io::check_side_files(options.remap, options.preview, report.inputs);
    io::check_side_files(options.remap, options.preview, {report.output});
  } else {
    io::refuse_side_files(options);
    if (report.inputs.size() > 1)
      fail(ErrorCode::invalid_argument,
           "several inputs are joined, which needs `output`; a batch takes each by itself");
    report.output = io::plan_batch(inputs, output, "").tasks.front().output;
  }
  io::WeldTask task{output.kind(), has_path ? io::FormatFrom::output_name : io::FormatFrom::input};
  task.team = team;
  task.skipped = all.skipped;
  task.named_folders = all.named_folders;
  task.batch.file_users =
      std::make_shared<io::FileUsers>(std::vector<std::filesystem::path>(report.inputs.begin(), report.inputs.end()));
  io::run_weld_job(task, options, report);
  return report;
}

}  // namespace

FileReport weld_file(const std::filesystem::path& input, const FileDestination& output,
                     const FileWeldOptions& options) {
  return weld_file(std::span(&input, 1), output, options);
}

FileReport weld_file(std::span<const std::filesystem::path> inputs, const FileDestination& output,
                     const FileWeldOptions& options) {
  return weld_into_one_file(nullptr, inputs, output, options);
}

FileReport weld_file_across(const detail::Transport& transport, std::span<const std::filesystem::path> inputs,
                            const std::filesystem::path& output, const FileWeldOptions& options) {
  blocks::Team team(transport);
  FileReport report;
  team.run([&] { report = weld_into_one_file(&team, inputs, output, options); });
  return report;
}

}  // namespace meshweld
