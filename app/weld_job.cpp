#include "weld_job.hpp"

#include <future>

#include "base/digest.hpp"
#include "files/join.hpp"
#include "formats/input.hpp"
#include "formats/output.hpp"
#include "formats/text/decode.hpp"
#include "mesh/attribute_key.hpp"
#include "preview/preview.hpp"
#include "remap_file.hpp"
#include "weld/cuda/entry.hpp"
#include "weld/device_choice.hpp"
#include "weld_step.hpp"

namespace meshweld::app {
namespace {

/// A tolerance that takes more than this share of the faces was probably a mistake.
constexpr double worrying_collapse = 0.1;

Digest digest_as_written(Mesh mesh, WriteOptions options) {
  DigestStream digest;
  options.format.clear();
  options.on_warning = nullptr;
  io::Output([&](std::string_view bytes) { digest.add(bytes); }, options).write(std::move(mesh));
  return digest.finish();
}

Mesh merged(Mesh mesh) {
  weld_mesh(mesh);
  return mesh;
}

class WeldJob {
 public:
  WeldJob(const Options& options, Runner& runner, Report& report, const io::Company& company)
      : options_(options),
        write_(runner.with_warnings(options.write)),
        runner_(runner),
        report_(report),
        company_(company) {}

  void run() {
    runner_.stage("read", 0, "", [&] { open(); });
    if (report_.inputs.size() == 1 && io::is_gltf(input_->format()) && io::is_gltf(format_)) {
      edit_gltf();
    } else {
      weld_whole();
    }
  }

 private:
  [[nodiscard]] bool compares() const { return options_.check || options_.in_place; }

  /// Where it can, it opens the outputs before any work is done, so that a bad path is found at once.
  void open() {
    io::Source source(report_.inputs[0], runner_.with_warnings(options_.read));
    const bool keeps_format = options_.output.empty() && options_.write.format.empty();
    const bool packed = source.bytes().starts_with("\x1F\x8B");
    if (!keeps_format) open_output();
    start_gpu(source.bytes());
    input_.emplace(std::move(source));
    name_ = report_.inputs.size() == 1 ? input_->source().name() : report_.output;
    if (keeps_format && input_->format() == io::Format::scene) {
      input_->source().fail(
          "meshweld cannot write this format back whole; convert it with -o, or --out-dir and --format",
          ErrorCode::unsupported);
    }
    if (keeps_format) write_.format = io::extension_for(input_->format()) + (packed ? ".gz" : "");
    if (keeps_format && !compares()) open_output();
    format_ = keeps_format ? input_->format() : output_->format_for(input_->format());
  }

  void open_output() {
    output_.emplace(report_.output, write_);
    output_->files().company = company_;
    if (!options_.remap.empty()) remap_ = &output_->files().add(options_.remap);
    if (!options_.preview.empty()) picture_ = &output_->files().add(options_.preview);
  }

  Mesh read_all() {
    const double share = 1.0 / static_cast<double>(report_.inputs.size());
    std::vector<Mesh> meshes;
    meshes.push_back(in_stage(share, [&] { return input_->read(); }));
    if (!compares()) input_.reset();
    if (report_.inputs.size() == 1) return std::move(meshes[0]);
    while (meshes.size() < report_.inputs.size()) {
      const Stage stage(1.0 / static_cast<double>(report_.inputs.size() - meshes.size()));
      meshes.push_back(read_mesh(report_.inputs[meshes.size()], runner_.with_warnings(options_.read)));
    }
    for (std::size_t m = 0; options_.weld.per_object && m < meshes.size(); ++m)
      open_object(meshes[m], report_.inputs[m]);
    return io::Joiner(format_).join(std::move(meshes));
  }

  /// Starts an object with each input, even if it has no name or that of the one before.
  static void open_object(Mesh& mesh, const std::filesystem::path& file) {
    if (mesh.parts.empty()) mesh.parts.emplace_back();
    if (mesh.parts[0].starts_object) return;
    for (Part& part : mesh.parts) {
      if (part.object.empty()) part.object = file.stem();
    }
    mesh.parts[0].starts_object = true;
  }

  void weld_whole() {
    Mesh mesh;
    runner_.stage("read", 0.35, "", [&] { mesh = read_all(); });
    warn_of_idle_tolerances(mesh);
    if (io::origin_of(mesh).format == io::Format::stl &&
        (options_.tolerance.value() != 0 || options_.tolerance.kind() == Tolerance::Kind::automatic)) {
      draw("before, with equal positions merged",
           [&] { return merged(mesh); });  // As stored, every edge of an STL is open.
    } else {
      draw("before", [&] { return std::cref(mesh); });
    }
    weld([&] { weld_step(mesh, options_, report_); });
    draw("after", [&] { return std::cref(mesh); });
    if (compares())
      runner_.stage("compare", options_.check ? 1 : 0.5, name_, [&] { report_.changed = changes_file(mesh); });
    input_.reset();
    write([&] { report_.written = output_->write(std::move(mesh)); });
  }

  /// Whether the weld makes a difference to what would be written. Layout and spelling in the input make none.
  bool changes_file(const Mesh& welded) {
    if (report_.faces.before != report_.faces.after) return true;
    if (report_.vertices.before != report_.vertices.after && format_ != io::Format::stl) return true;
    return digest_as_written(input_->read(), {}) != digest_as_written(welded, write_);
  }

  void edit_gltf() {
    std::optional<io::GltfEditor> editor;
    runner_.stage("read", 0.35, "", [&] { editor.emplace(input_->source()); });
    draw("before", [&] { return editor->flattened(); });
    weld([&] {
      const bool changed = weld_primitives(*editor, options_, report_);
      if (compares()) report_.changed = changed;
    });
    draw("after", [&] { return editor->flattened(); });
    write([&] {
      output_->write_with([&](io::Target& target) { editor->write(format_ == io::Format::glb, target); });
      report_.written = {report_.vertices.after, report_.faces.after};
    });
  }

  template <class Make>
  void draw(const std::string& title, const Make& mesh) {
    if (picture_ != nullptr) runner_.stage("preview", 0.15, name_, [&] { preview_.add(title, mesh()); });
  }

  void write(Callback<> write_mesh) {
    if (options_.check || !report_.changed.value_or(true)) return report_.output.clear();
    if (picture_ != nullptr) runner_.stage("preview", 0, "", [&] { picture_->write(preview_.png()); });
    runner_.stage("write", 1, "", [&] {
      if (!output_) open_output();
      write_mesh();
      if (remap_ != nullptr && output_->renumbered()) {
        throw Error(
            ErrorCode::unsupported,
            report_.output + ": this format numbers the vertices of each part anew, so --remap would not match it");
      }
      if (options_.in_place && output_->lossy()) {
        throw Error(ErrorCode::unsupported,
                    report_.output + ": left as it is, since something in it would be lost; -o writes it all the same");
      }
      if (remap_ != nullptr) write_npy(report_.weld.remap, *remap_);
      output_->commit();
    });
  }

  void warn_of_idle_tolerances(const Mesh& mesh) {
    const auto check = [&](const std::string& option, const std::string& name) {
      const auto called = [&](const CornerColumn& column) { return is_called(column.values, name); };
      if (!mesh.attributes.empty() || !std::ranges::any_of(mesh.faces.corner_attributes, called)) return;
      runner_.warn(name_ + ": " + option + " changes nothing: here " + name +
                   " belongs to corners, which never block a merge");
    };
    if (options_.weld.normal_angle) check("--normal-angle", "normal");
    for (const auto& entry : options_.weld.attribute_tolerances) check("--attribute-tolerance", entry.first);
  }

  /// Starts the GPU while the file is read, if it is asked for or the file is large enough to pay for it.
  void start_gpu(std::string_view file) {
    const u64 bytes_a_vertex = io::looks_like_text(file) ? 50 : 17;  // As in a soup.
    WeldOptions guess = options_.weld.weld;
    guess.tolerance = options_.tolerance.kind() == Tolerance::Kind::automatic ? 1 : options_.tolerance.value();
    const Device device = guess.execution.device;
    if (cuda::started(guess.execution.cuda_index)) return;
    if (device == Device::cuda ||
        (device == Device::automatic && gpu_pays(file.size() / bytes_a_vertex, guess, false))) {
      gpu_ = std::async(std::launch::async, start_cuda, guess.execution.cuda_index);
    }
  }

  void weld(Callback<> step) {
    const Execution& execution = options_.weld.weld.execution;
    if (gpu_.valid())
      runner_.stage("gpu_start", 0, "",
                    [&] { execution.device == Device::cuda ? static_cast<void>(gpu_.get()) : gpu_.wait(); });
    runner_.stage("weld", 0.6, name_, step);
    if (report_.weld.device == Device::cuda) report_.device = "cuda:" + std::to_string(execution.cuda_index);
    if (execution.device == Device::cuda && report_.weld.device != Device::cuda && report_.vertices.before != 0) {
      runner_.warn(name_ + ": the mesh does not fit the GPU's free memory, and was welded on the CPU");
    }
    const u64 collapsed = report_.weld.degenerate_faces - std::min(report_.weld.degenerate_faces, report_.flat_faces);
    if (report_.weld.largest_move > 0 &&
        static_cast<double>(collapsed) > worrying_collapse * static_cast<double>(report_.faces.before)) {
      runner_.warn(name_ + ": the tolerance collapsed " + with_commas(collapsed) + " of " +
                   with_commas(report_.faces.before) + " faces; it may be too large");
    }
  }

  const Options& options_;
  WriteOptions write_;
  Runner& runner_;
  Report& report_;
  const io::Company& company_;

  std::optional<io::Input> input_;  ///< The first.
  std::string name_;
  io::Format format_ = io::Format::none;
  std::optional<io::Output> output_;
  OutputFile* remap_ = nullptr;
  OutputFile* picture_ = nullptr;
  Preview preview_;
  std::future<std::string> gpu_;
};

}  // namespace

void run_weld_job(const Options& options, Runner& runner, Report& report, const io::Company& company) {
  WeldJob(options, runner, report, company).run();
}

}  // namespace meshweld::app
