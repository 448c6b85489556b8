#include "jobs/in_parts/job.hpp"

#include "blocks/weld.hpp"
#include "formats/input.hpp"
#include "jobs/in_parts/clean_up.hpp"
#include "jobs/in_parts/disk_store.hpp"
#include "jobs/in_parts/sharing.hpp"
#include "jobs/in_parts/write_block_mesh.hpp"
#include "jobs/options.hpp"
#include "jobs/options_for_output.hpp"
#include "jobs/side_files.hpp"
#include "jobs/weld_advice.hpp"
#include "ops/plan.hpp"
#include "scene/materials.hpp"

namespace meshweld::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* in_parts = "in parts";

class JobInParts {
 public:
  JobInParts(blocks::Team& team, u64 limit, const WeldTask& task, const FileWeldOptions& options, Job& job,
             FileReport& report)
      : team_(team),
        limit_(limit),
        task_(task),
        options_(options),
        job_(job),
        notes_(*job.notes()),
        report_(report),
        write_options_(write_options_of(options)),
        output_name_(report.output == "-" ? "standard output" : report.output),
        subject_(report.inputs.size() == 1 ? report.inputs[0] : output_name_) {}

  void run() {
    job_.stage("read", 0, "", [&] { prepare(); });
    with_threads(budget_.threads, [&] {
      std::optional<BlockMesh> mesh;
      blocks::PerBlock<u64> remap;
      job_.stage("read", read_share, "", [&] { mesh = read(); });
      job_.stage("weld", weld_share, subject_, [&] { remap = weld(*mesh); });
      job_.stage("write", 1, "", [&] {
        write(*mesh, std::move(remap));
        mesh.reset();
        if (store_) store_->close();
        commit();
      });
    });
  }

 private:
  // Of the work that is left when a stage starts.
  static constexpr double read_share = 0.2;
  static constexpr double weld_share = 0.8;

  /// Does all that can be refused before any work.
  void prepare() {
    check_options_work_in_parts(task_.kind, options_);
    const std::vector<std::string>& paths = report_.inputs;
    const u64 names = std::hash<std::string>()(join(paths));
    if (std::ranges::count(team_.all_gather<u64>({names}), names) != team_.size())
      fail(ErrorCode::invalid_argument, "the ranks do not find the same inputs; all have to see the same files");
    sizes_ = map_shared(team_, 1, paths.size(), [&](u32 input) { return size_up(paths[input]); });
    choose_codec();
    budget_ = plan_budget(limit_, sizes_, team_);
    // A pipe can be opened only once, and the content may yet turn out to need the whole mesh.
    if (team_.size() > 1 || !writes_to_stream(report_, options_)) open_output();
    if (limit_ != 0) open_store();
    const Execution& execution = options_.mesh.weld.execution;
    if (execution.device == Device::cuda) start_cuda(execution.cuda_index);
  }

  void choose_codec() {
    const bool keeps_format = task_.format_from == FormatFrom::input && options_.format.empty();
    OutputFormat format;
    if (!keeps_format) format = output_format(report_.output, options_.format);
    if (format.gzip || (keeps_format && sizes_[0].is_packed))
      throw NeedsWholeMesh(message("{}: gzip cannot be written {}", output_name_, in_parts));
    codec_ = format.codec;
    if (codec_ == nullptr && sizes_[0].is_packed)
      fail(ErrorCode::invalid_argument, "{}: name a format, as in `format` ply", output_name_);
    if (codec_ == nullptr) codec_ = &Input(Source(report_.inputs[0], {}, nullptr, paging())).codec();
    if (codec_->cut == nullptr) {
      throw NeedsWholeMesh(message("{}: only {} can be written {}", output_name_,
                                   list_formats([](const Codec& codec) { return codec.cut != nullptr; }), in_parts));
    }
    write_options_.format = codec_->traits.name;
  }

  void open_output() {
    if (team_.rank() != 0 || output_) return;
    if (team_.size() > 1) {
      for (const fs::path& path : {fs::path(report_.output), options_.remap}) {
        if (is_stream(path))
          fail(ErrorCode::unsupported, "{}: several ranks cannot write to a pipe or a device", path.string());
      }
      for (const std::string& input : report_.inputs) {
        if (same_file(input, report_.output))
          fail(ErrorCode::unsupported, "{}: several ranks cannot replace an input", input);
      }
    }
    output_ = std::make_unique<Output>(report_.output, write_options_, notes_);
    output_->files().batch = task_.batch;
    if (!options_.remap.empty()) remap_file_ = &output_->add_file(options_.remap);
  }

  [[nodiscard]] fs::path scratch_folder() const {
    if (!options_.temp_dir.empty()) return options_.temp_dir;
    return is_stream(report_.output) ? usual_scratch_folder() : fs::absolute(report_.output).parent_path();
  }

  /// Every rank opens every large input, so that copies would be as many times the size of all.
  [[nodiscard]] Paging paging() const {
    return {team_.size() > 1 ? Paging::Kind::file : Paging::Kind::private_copy, scratch_folder()};
  }

  void open_store() {
    const fs::path folder = scratch_folder();
    store_ = std::make_unique<DiskStore>(folder, budget_.lanes);

    u64 needed = 0;
    for (const InputSize& input : sizes_) needed += input.least_temporary_bytes() / team_.size();
    std::error_code unknown;
    const u64 room = fs::space(folder, unknown).available;
    if (!unknown && room < needed) {
      fail(ErrorCode::io_failure,
           "{}: temporary files need {} MiB or more, but {} MiB are free; `temp_dir` names another folder",
           folder.string(), divide_up(needed, mebibyte), room / mebibyte);
    }
  }

  BlockMesh read() {
    constexpr u64 memory_for_each_byte_of_mail = 8;
    const blocks::Resources resources{store_.get(), budget_.lanes,
                                      budget_.most_block_memory / memory_for_each_byte_of_mail};
    Slices slices = read_slices(report_.inputs, sizes_,
                                {team_, resources, budget_, options_.allow_outside_references, job_.notes(), paging(),
                                 options_.mesh.normals.kind == Normals::Kind::drop});
    for (std::size_t k = 0; k < slices.outlines.size(); ++k)
      refuse_overwriting([&] { return files_named_by(slices.outlines[k]); }, report_.inputs[k], report_.output,
                         options_);
    for (Mesh& outline : slices.outlines)
      edit_origin(outline, [&](Origin& origin) { origin.further_folders = job_.named_folders(); });
    return join_slices(std::move(slices), report_.inputs, *codec_, budget_, options_);
  }

  blocks::PerBlock<u64> weld(BlockMesh& mesh) {
    WeldAdvice advice({&mesh.outline, 1}, options_.mesh, notes_, subject_);
    if (uses_tolerance(options_.mesh)) advice.note_flat_faces(count_flat_faces(mesh));
    drop_unwanted_groups(mesh.outline, options_.mesh, codec_->traits);
    std::atomic<bool> used_gpu = false;
    const ScopedValue watch(thread_state().call.used_gpu, &used_gpu);
    blocks::PerBlock<u64> remap = weld_block_mesh(mesh, options_, report_);
    if (std::ranges::count(team_.all_gather<u32>({used_gpu ? 1U : 0U}), 1U) != 0) {
      report_.weld.device = Device::cuda;
      report_.device = message("cuda:{}", options_.mesh.weld.execution.cuda_index);
    }
    report_.output_has_indices = codec_->traits.shared_vertices;
    advice.warn_of_outcome(report_);
    return remap;
  }

  void write(BlockMesh& mesh, blocks::PerBlock<u64> remap) {
    open_output();
    if (!options_.remap.empty())
      write_block_remap(mesh.blocks, std::move(remap), report_.vertices.after, remap_file_, options_.remap);
    write_block_mesh(mesh, {*codec_, write_options_, output_name_, output_.get()}, report_);
    report_.written.losses = notes_.losses();
    for (const InputSize& input : sizes_) report_.bytes.before += input.stored_bytes;
    report_.in_parts = {mesh.blocks.count(), limit_, store_ ? store_->peak_bytes() : 0};
  }

  void commit() {
    poll_progress();
    team_.wait_for_all();
    if (output_) output_->commit();
  }

  blocks::Team& team_;
  u64 limit_;
  const WeldTask& task_;
  const FileWeldOptions& options_;
  Job& job_;
  Notes& notes_;
  FileReport& report_;
  WriteOptions write_options_;
  std::string output_name_;
  std::string subject_;           ///< The file that messages about the weld name.
  std::vector<InputSize> sizes_;  ///< One for each input.
  Budget budget_;
  const Codec* codec_ = nullptr;
  std::unique_ptr<DiskStore> store_;
  std::unique_ptr<Output> output_;
  OutputFile* remap_file_ = nullptr;
};

}  // namespace

void check_options_work_in_parts(FileDestination::Kind kind, const FileWeldOptions& options) {
  if (kind != FileDestination::Kind::path) {
    const char* option = kind == FileDestination::Kind::check ? "check" : "in_place";
    throw NeedsWholeMesh(message("`{}` cannot work {}", option, in_parts));
  }
  for (const auto& [option, needs] : requests_in(options)) {
    if (needs.whole_mesh) throw NeedsWholeMesh(message("`{}`{} cannot work {}", option, needs.value, in_parts));
  }
  static_cast<void>(Plan(options.mesh));
}

void weld_in_parts(blocks::Team& team, u64 limit, const WeldTask& task, const FileWeldOptions& options, Job& job,
                   FileReport& report) {
  JobInParts(team, limit, task, options, job, report).run();
}

}  // namespace meshweld::io
