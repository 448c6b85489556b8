// One weld from file to file: open, read, weld, compare, write.
#include "jobs/weld_job.hpp"

#include <future>

#include "file/decode.hpp"
#include "formats/convert/frame.hpp"
#include "formats/input.hpp"
#include "formats/output.hpp"
#include "formats/single_mesh.hpp"
#include "jobs/in_parts/budget.hpp"
#include "jobs/in_parts/job.hpp"
#include "jobs/inputs.hpp"
#include "jobs/job.hpp"
#include "jobs/job_survey.hpp"
#include "jobs/join.hpp"
#include "jobs/options_for_output.hpp"
#include "jobs/side_files.hpp"
#include "jobs/weld_advice.hpp"
#include "jobs/weld_contents.hpp"
#include "jobs/within_memory.hpp"
#include "mesh/apply.hpp"
#include "mesh/joined.hpp"
#include "meshweld/options.hpp"
#include "ops/diagnosis.hpp"
#include "ops/plan.hpp"
#include "ops/solid_objects.hpp"
#include "platform/call.hpp"
#include "platform/memory.hpp"
#include "preview/preview.hpp"
#include "weld/device_choice.hpp"

namespace meshweld::io {
namespace {

// Of the work that is left when a stage starts.
constexpr double read_share = 0.35;
constexpr double preview_share = 0.15;
constexpr double weld_share = 0.6;
constexpr double compare_share = 0.5;

/// Starts an object with an input, even if it has no name or that of the one before.
void start_object(Mesh& mesh, const std::filesystem::path& file) {
  if (mesh.parts.empty()) mesh.parts.emplace_back();
  if (mesh.parts[0].starts_object) return;
  mesh.parts[0].starts_object = true;
  for (Part& part : mesh.parts) {
    if (part.object.empty()) part.object = file.stem();
  }
}

class WeldJob {
 public:
  WeldJob(const WeldTask& task, const FileWeldOptions& options, Job& job, FileReport& report)
      : task_(task),
        options_(options),
        job_(job),
        notes_(*job.notes()),
        report_(report),
        write_options_(write_options_of(options)),
        preview_(options.view, options.mesh.max_gap) {}

  void run() {
    job_.stage("read", read_share, "", [&] { read(); });
    job_.stage("weld", 0, subject_, [&] { reframe_contents(*contents_, options_); });
    draw_before();
    wait_for_gpu();
    FileWeldOptions fitted = options_;
    job_.stage("weld", weld_share, subject_, [&] { weld(fitted); });
    draw_after(fitted);
    if (compares()) {
      const double share = task_.kind == FileDestination::Kind::check ? 1 : compare_share;
      job_.stage("compare", share, subject_, [&] { report_.changed = contents_->differs_from_file(write_options_); });
    }
    if (task_.kind == FileDestination::Kind::check && report_.changed == true) rehearse_write();
    if (task_.kind == FileDestination::Kind::check || report_.changed == false) {
      report_.output.clear();
      return;
    }
    if (preview_file_ != nullptr) job_.stage("preview", 0, "", [&] { preview_file_->write(preview_.png()); });
    job_.stage("write", 1, "", [&] { write(); });
  }

 private:
  [[nodiscard]] bool compares() const { return task_.kind != FileDestination::Kind::path; }
  [[nodiscard]] bool replaces_an_input() const { return compares() || output_->files().replaces_an_input(); }
  [[nodiscard]] const Execution& execution() const { return options_.mesh.weld.execution; }
  [[nodiscard]] Source open_source(const std::string& path) const {
    return job_.open(path, options_.allow_outside_references);
  }

  /// Where it can, it opens the outputs before any work is done, so that a bad path is found at once.
  void read() {
    Source source = open_source(report_.inputs[0]);
    const bool keeps_format = task_.format_from == FormatFrom::input && options_.format.empty();
    if (!keeps_format) open_output();
    start_gpu(source.bytes());

    auto input = std::make_shared<Input>(std::move(source));
    subject_ = report_.inputs.size() == 1 ? input->source().name() : report_.output;
    if (keeps_format) keep_format_of(*input);
    const Codec& output_codec = keeps_format ? input->codec() : output_->codec_for(input->format());
    output_codec_ = &output_codec;
    const Stage stage(1);
    contents_ = in_stage(1.0 / static_cast<double>(report_.inputs.size()),
                         [&] { return open_contents(std::move(input), compares() ? KeepInput::yes : KeepInput::no); });
    guard_files_of(*contents_, report_.inputs[0]);

    if (report_.inputs.size() > 1) {
      replace_contents(join_inputs(output_codec));
    } else if (!contents_->fits(output_codec)) {
      replace_contents(convert(*contents_));
    }
    decode_if_needed(*contents_, options_);
    contents_->meshes();
    report_.bytes.before = notes_.input_bytes;
  }

  void guard_files_of(Contents& contents, const std::string& input) const {
    refuse_overwriting([&] { return contents.named_files(); }, input, report_.output, options_);
  }

  Mesh convert(Contents& contents) {
    Mesh mesh = contents.take_whole(notes_);
    refuse_if_only_for_viewing(mesh);
    return mesh;
  }

  void keep_format_of(Input& input) {
    if (!input.codec().round_trips) {
      input.source().fail("meshweld cannot write this format back whole; convert it with `output`, or with `format`",
                          ErrorCode::unsupported);
    }
    write_options_.format = input.format() + (input.was_packed() ? ".gz" : "");
    if (!compares()) open_output();
  }

  void open_output() {
    output_ = std::make_unique<Output>(report_.output, write_options_, notes_);
    output_->files().batch = task_.batch;
    if (!options_.remap.empty()) remap_file_ = &output_->add_file(options_.remap);
    if (!options_.preview.empty()) preview_file_ = &output_->add_file(options_.preview);
  }

  void replace_contents(Mesh mesh) {
    contents_ = std::make_unique<SingleMesh>(std::move(mesh), contents_->format(), job_.notes());
  }

  /// The contents are the first input's.
  Mesh join_inputs(const Codec& output_codec) {
    const std::vector<std::string>& inputs = report_.inputs;
    std::vector<Mesh> meshes;
    meshes.push_back(convert(*contents_));
    for (std::size_t m = 1; m < inputs.size(); ++m) {
      const Stage stage(1.0 / static_cast<double>(inputs.size() - m));
      const std::unique_ptr<Contents> contents = open_contents(std::make_shared<Input>(open_source(inputs[m])));
      guard_files_of(*contents, inputs[m]);
      meshes.push_back(convert(*contents));
    }
    if (options_.mesh.per_object) {
      for (std::size_t m = 0; m < inputs.size(); ++m) start_object(meshes[m], inputs[m]);
    }
    bring_into_one_frame(meshes, output_codec.traits, notes_);
    if (output_codec.traits.manifold) make_objects_of_closed_inputs(meshes);
    Joiner joiner(output_codec);
    joiner.name_solids(meshes, inputs, options_.encoding);
    return joiner.join(std::move(meshes));
  }

  /// The open ones go first and stay together, since they may be pieces of one surface.
  void make_objects_of_closed_inputs(std::vector<Mesh>& meshes) {
    std::vector<Mesh> open;
    std::vector<Mesh> closed;
    for (std::size_t m = 0; m < meshes.size(); ++m) {
      if (is_closed_by_position(meshes[m])) {
        start_object(meshes[m], report_.inputs[m]);
        closed.push_back(std::move(meshes[m]));
      } else {
        reorders_inputs_ = !closed.empty();
        open.push_back(std::move(meshes[m]));
      }
    }
    meshes = std::move(open);
    std::ranges::move(closed, std::back_inserter(meshes));
  }

  /// Starts the GPU while the file is read, if it is asked for or the file is large enough to pay for it.
  void start_gpu(std::string_view file) {
    constexpr u64 text_bytes_for_each_corner = 50;
    constexpr u64 binary_bytes_for_each_corner = 17;
    const u64 corners =
        file.size() / (looks_like_text(file) ? text_bytes_for_each_corner : binary_bytes_for_each_corner);
    WeldOptions guess = options_.mesh.weld;
    if (uses_tolerance(options_.mesh)) guess.tolerance = 1;  // Only whether there is one matters.
    if (gpu_needs_starting(corners, guess))
      gpu_start_ = std::async(std::launch::async, start_cuda, execution().cuda_index);
  }

  /// A GPU that does not start is an error only if it was asked for.
  void wait_for_gpu() {
    if (!gpu_start_.valid()) return;
    job_.stage("gpu_start", 0, "", [&] {
      gpu_start_.wait();
      if (execution().device == Device::cuda) gpu_start_.get();
    });
  }

  void refuse_what_cannot_be_done() {
    if (options_.mesh.normals.kind == Normals::Kind::compute &&
        output_codec_->traits.normals_on == NormalsOn::nothing) {
      fail(ErrorCode::unsupported, "a .{} file holds no vertex normals, so `normals` cannot add them",
           output_codec_->traits.name);
    }
  }

  /// A new file that cannot hold them leaves them out, so they must not count in a repair or a survey. Its writer tells
  /// of the loss.
  void drop_faces_at_no_place() {
    if (output_codec_->traits.only_finite && dynamic_cast<SingleMesh*>(contents_.get()) != nullptr)
      drop_elements_at_no_place(contents_->meshes().front());
  }

  /// Before the weld, which may then take each object by itself. Pieces that only the weld joins are left to the
  /// writer.
  void join_pieces_of_solids() {
    if (options_.mesh.per_object) return;
    for (Mesh& mesh : contents_->meshes()) {
      if (join_objects_of_one_solid(mesh, Contact::by_position))
        notes_.lose(subject_, message("the output cannot hold {}", names_of_joined_objects));
    }
  }

  /// It fits the options to the output.
  void weld(FileWeldOptions& fitted) {
    refuse_what_cannot_be_done();
    u64 faces_as_read = 0;
    for (const Mesh& mesh : contents_->meshes()) faces_as_read += mesh.faces.size();
    drop_faces_at_no_place();
    fitted.mesh.keep_solids |= replaces_an_input() && !Plan(options_.mesh).has(Step::split);
    if (output_codec_->traits.manifold) {
      join_pieces_of_solids();
      keep_surfaces_apart(fitted.mesh, *output_codec_, contents_->meshes());
    }

    std::optional<PageReuse> reuse;
    if (fitted.topology) reuse.emplace();
    const std::vector<MeshBefore> before = survey_before(contents_->meshes(), fitted);
    report_.output_has_indices = output_codec_->traits.shared_vertices;
    const WeldAdvice advice(contents_->meshes(), options_.mesh, notes_, subject_);
    if (options_.mesh.normals.kind != Normals::Kind::keep && contents_->has_normal_maps()) {
      notes_.warn(subject_,
                  "a normal map may have been baked for the old normals, and then shades wrongly without them; bake it "
                  "again, or leave out `normals`");
    }
    advice.add_shading(*output_codec_, report_);
    weld_contents(*contents_, options_for_output(fitted.mesh, output_codec_->traits, contents_->meshes()), report_);
    report_.faces.before = faces_as_read;
    survey_after(*contents_, before, fitted, *output_codec_, report_);
    advice.warn_of_outcome(report_);
    if (report_.weld.device == Device::cuda) report_.device = message("cuda:{}", execution().cuda_index);
  }

  /// Where there is a verdict, the marks agree with it. The creases of new normals are no defects either way.
  void draw_after(const FileWeldOptions& fitted) {
    with_picture_of([&](const Mesh& mesh) {
      if (!report_.diagnosis && options_.mesh.normals.kind != Normals::Kind::compute)
        return preview_.add("after", mesh);
      preview_.add("after", mesh, surfaces_as_written(mesh, fitted, *output_codec_));
    });
  }

  /// Where faces share no vertices every edge is open, and the defects that are to be mended would not show.
  void draw_before() {
    with_picture_of([&](const Mesh& mesh) {
      const bool mends = uses_tolerance(options_.mesh) || Plan(options_.mesh).repairs();
      if (origin_of(mesh).format.shared_vertices || !mends) {
        preview_.add("before", mesh);
      } else {
        preview_.add("before, with equal positions merged", merged_by_position(mesh, on_this_cpu()));
      }
    });
  }

  void with_picture_of(Callback<const Mesh&> add_picture) {
    if (preview_file_ == nullptr) return;
    Notes unheard;  // What a picture leaves out is not lost.
    job_.stage("preview", preview_share, subject_, [&] { contents_->with_whole(unheard, add_picture); });
  }

  /// What a writer loses is known only once it has run.
  void rehearse_write() {
    if (includes(options_.require, Requirement::lossless)) {
      const auto discard = [](std::string_view /*bytes*/) {};
      job_.stage("write", 1, "", [&] { Output(discard, write_options_, notes_, subject_).write(*contents_); });
    }
    if (!notes_.losses().empty())
      notes_.warn(subject_, "`in_place` would refuse this file, since some of it would be lost");
  }

  void write() {
    if (!output_) open_output();
    report_.written = output_->write(*contents_);
    report_.bytes.after = output_->bytes();
    contents_.reset();
    if (remap_file_ != nullptr) {
      if (output_->renumbered() || reorders_inputs_) {
        fail(ErrorCode::unsupported,
             "{}: this format numbers the vertices of each part anew, so `remap` would not match it", report_.output);
      }
      write_npy(report_.weld.remap, *remap_file_);
    }
    poll_progress();
    output_->commit();
  }

  const WeldTask& task_;
  const FileWeldOptions& options_;
  Job& job_;
  Notes& notes_;
  FileReport& report_;
  WriteOptions write_options_;
  std::string subject_;  ///< The file that messages about the weld name.
  std::unique_ptr<Contents> contents_;
  std::unique_ptr<Output> output_;
  const Codec* output_codec_ = nullptr;
  OutputFile* remap_file_ = nullptr;
  OutputFile* preview_file_ = nullptr;
  bool reorders_inputs_ = false;
  Preview preview_;
  std::future<std::string> gpu_start_;
};

void weld_whole_or_in_parts(const WeldTask& task, const FileWeldOptions& options, Job& job, FileReport& report) {
  for (const SkippedFile& skipped : task.skipped) job.notes()->warn(skipped.file, describe_skip(skipped));
  if (options.memory_limit == 0) {
    if (task.team == nullptr) return weld_within_memory(task, options, job, report);
    return weld_in_parts(*task.team, 0, task, options, job, report);
  }
  if (options.memory_limit < least_kept_limit) {
    job.notes()->warn(report.inputs.size() == 1 ? report.inputs[0] : report.output,
                      message("a `memory_limit` below {}M may be exceeded, since the process itself takes much of it",
                              least_kept_limit / mebibyte));
  }
  if (task.team == nullptr) return weld_within_memory(task, within_limit(options), job, report);
  weld_in_parts(*task.team, options.memory_limit, task, within_limit(options), job, report);
}

void judge_losses(const Notes& notes, Requirement required, FileReport& report) {
  report.passed_through = notes.passed_through();
  if (!includes(required, Requirement::lossless)) return;
  const bool is_lossless = report.passed_through.empty() && notes.losses().empty();
  report.requirement_met = report.requirement_met.value_or(true) && is_lossless;
}

}  // namespace

void weld_in_memory(const WeldTask& task, const FileWeldOptions& options, Job& job, FileReport& report) {
  WeldJob(task, options, job, report).run();
}

FileWeldOptions within_limit(FileWeldOptions options) {
  Device& device = options.mesh.weld.execution.device;
  if (device == Device::automatic) device = Device::cpu;
  return options;
}

void run_weld_job(const WeldTask& task, const FileWeldOptions& options, FileReport& report) {
  Job job(options.on_warning, options.on_stage, task.named_folders);
  Journal& journal = report;
  const Execution& execution = options.mesh.weld.execution;
  try {
    run_call(execution.threads, execution.on_progress, [&] { weld_whole_or_in_parts(task, options, job, report); });
    judge_losses(*job.notes(), options.require, report);
  } catch (...) {
    journal = std::move(job.notes()->journal());
    throw;
  }
  journal = std::move(job.notes()->journal());
}

void refuse_side_files(const FileWeldOptions& options) {
  if (!options.remap.empty() || !options.preview.empty())
    fail(ErrorCode::invalid_argument, "`remap` and `preview` go with `output`");
}

}  // namespace meshweld::io
