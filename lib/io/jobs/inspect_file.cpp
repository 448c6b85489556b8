#include <optional>

#include "formats/input.hpp"
#include "formats/stored.hpp"
#include "jobs/inputs.hpp"
#include "jobs/job.hpp"
#include "jobs/side_files.hpp"
#include "mesh/joined.hpp"
#include "meshweld/inspect.hpp"
#include "ops/diagnosis.hpp"
#include "platform/call.hpp"
#include "preview/preview.hpp"

namespace meshweld {
namespace {

/// `info` has the diagnosis of the mesh with equal positions merged. Returns the surfaces that were judged.
std::vector<Mesh> judge_as_stored(const Mesh& mesh, const io::Codec& codec, const InspectOptions& options,
                                  FileInfo& info) {
  const bool is_as_merged = !codec.traits.shared_vertices || (info.duplicate_vertices + info.degenerate_faces == 0 &&
                                                              !io::is_cut_when_stored(mesh, codec));
  std::vector<Mesh> surfaces;
  Diagnosis stored = is_as_merged ? info.diagnosis : Diagnosis{};
  if (!is_as_merged) {
    io::for_each_surface_as_read(mesh, codec, [&](Mesh& surface) {
      Diagnosis own = diagnose_by_index(surface, options.max_gap);
      add_self_intersections(surface, own);
      add_diagnosis(stored, own);
      if (!options.preview.empty()) surfaces.push_back(std::move(surface));
    });
  }
  // What a weld would make non-manifold is no defect of a closed file.
  if (stored.topology.open_edges == 0) info.diagnosis = stored;
  if (options.require != Requirement::none) info.requirement_met = stored.meets(options.require);
  info.stored_diagnosis = std::move(stored);
  return surfaces;
}

std::string draw(const Mesh& mesh, std::vector<Mesh> surfaces, const InspectOptions& options) {
  io::Preview picture(options.view, options.max_gap);
  if (surfaces.empty()) {
    picture.add("as stored", mesh);
  } else {
    picture.add("as stored", mesh, std::move(surfaces));
  }
  picture.add("equal positions merged", merged_by_position(mesh, on_this_cpu()));
  return picture.png();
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

    std::vector<Mesh> surfaces;
    job.stage("survey", picture ? 0.6 : 1, info.input, [&] {
      static_cast<MeshInfo&>(info) = inspect(mesh, options.max_gap, inner);
      surfaces = judge_as_stored(mesh, *codec, options, info);
    });
    if (!picture) return;
    job.stage("preview", 1, "", [&] {
      picture->write(draw(mesh, std::move(surfaces), options));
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
