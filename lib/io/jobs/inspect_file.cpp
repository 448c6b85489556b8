#include <optional>

#include "formats/input.hpp"
#include "formats/stored.hpp"
#include "jobs/inputs.hpp"
#include "jobs/job.hpp"
#include "jobs/side_files.hpp"
#include "meshweld/inspect.hpp"
#include "meshweld/preview.hpp"
#include "platform/call.hpp"

namespace meshweld {
namespace {

void check_requirement(const Mesh& mesh, const io::Codec& codec, const InspectOptions& options, FileInfo& info) {
  if (options.require == Requirement::none) return;
  Diagnosis stored =
      codec.traits.shared_vertices ? io::diagnose_as_stored(mesh, codec, options.max_gap) : info.diagnosis;
  info.requirement_met = stored.topology.meets(options.require);
  info.stored_diagnosis = std::move(stored);
}

FileInfo inspect_one(const std::filesystem::path& path, const std::set<std::filesystem::path>& named_folders,
                     const InspectOptions& options) {
  FileInfo info;
  info.input = path;
  io::check_side_files({}, options.preview, {info.input});
  if (includes(options.require, Requirement::lossless))
    fail(ErrorCode::invalid_argument, "`require` lossless goes with a weld, since nothing is written here");
  io::Job job(options.on_warning, options.on_stage, named_folders);
  const Execution inner = without_handler(options.execution);

  run_call(options.execution.threads, options.execution.on_progress, [&] {
    Mesh mesh;
    const io::Codec* codec = nullptr;
    std::optional<OutputFile> picture;
    job.stage("read", 0.2, "", [&] {
      auto input = std::make_shared<io::Input>(job.open(path, options.allow_outside_references));
      if (!options.preview.empty()) picture.emplace(options.preview);
      info.format = input->format();
      codec = &input->codec();
      const std::unique_ptr<io::Contents> contents = io::open_contents(std::move(input));
      io::refuse_overwriting([&] { return contents->named_files(); }, info.input, {}, {.preview = options.preview});
      mesh = contents->take_whole(*job.notes());
    });
    info.text = origin_of(mesh).text || origin_of(mesh).text_container;

    job.stage("survey", picture ? 0.6 : 1, info.input, [&] {
      static_cast<MeshInfo&>(info) = inspect(mesh, options.max_gap, inner);
      check_requirement(mesh, *codec, options, info);
    });
    if (!picture) return;
    job.stage("preview", 1, "", [&] {
      picture->write(preview(mesh, inner, options.view));
      picture->commit();
    });
  });
  static_cast<Journal&>(info) = std::move(job.notes()->journal());
  return info;
}

FileInfo inspect_or_describe_failure(const io::Task& task, const io::Inputs& all, const InspectOptions& options) {
  FileInfo failed;
  failed.input = task.input;
  failed.error = task.problem;
  try {
    if (task.problem.empty()) return inspect_one(task.input, all.named_folders, options);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::cancelled || error.code() == ErrorCode::invalid_argument) throw;
    failed.error = error.what();
  } catch (const std::bad_alloc&) {
    failed.error = message("{}: out of memory", task.input);
  }
  return failed;
}

}  // namespace

MeshTopology read_topology(const std::filesystem::path& path, const ReadOptions& options) {
  constexpr double read_share = 0.5;
  ReadOptions inner = options;
  inner.on_progress = {};
  MeshTopology found;
  run_call(options.threads, options.on_progress, [&] {
    const Mesh mesh = in_stage(read_share, [&] { return read_mesh(path, inner); });
    found = io::topology_as_read(mesh);
  });
  return found;
}

FileInfo inspect_file(const std::filesystem::path& path, const InspectOptions& options) {
  return inspect_one(path, {}, options);
}

std::vector<FileInfo> inspect_batch(std::span<const std::filesystem::path> inputs, const InspectOptions& options,
                                    const std::function<void(const FileInfo&)>& on_file) {
  if (!options.preview.empty()) fail(ErrorCode::invalid_argument, "`preview` draws one file");
  const io::Inputs found = io::find_inputs(inputs, FileDestination::check(), true);
  const std::vector<io::Task>& tasks = found.tasks;
  io::warn_of_skipped(found.skipped, options.on_warning);
  InspectOptions of_one = options;
  of_one.execution = without_handler(options.execution);

  std::vector<FileInfo> infos;
  run_call(options.execution.threads, options.execution.on_progress, [&] {
    for (const io::Task& task : tasks) {
      const Stage stage(1.0 / static_cast<double>(tasks.size() - infos.size()));
      infos.push_back(inspect_or_describe_failure(task, found, of_one));
      if (on_file) on_file(infos.back());
    }
  });
  return infos;
}

}  // namespace meshweld
