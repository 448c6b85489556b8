#include "weld_command.hpp"

#include <chrono>
#include <future>

#include "console.hpp"
#include "core/device_choice.hpp"
#include "io/input.hpp"
#include "io/output.hpp"
#include "io/text/decode.hpp"
#include "mesh/attribute_key.hpp"
#include "remap_file.hpp"
#include "weld_step.hpp"

namespace meshweld::app {
namespace {

/// A tolerance that takes more than this share of the faces was probably a mistake.
constexpr double worrying_collapse = 0.1;

bool is_gltf(io::Format format) { return format == io::Format::gltf || format == io::Format::glb; }

class WeldJob {
 public:
  explicit WeldJob(Options options) : options_(std::move(options)) {
    report_.inputs = options_.inputs;
    report_.output = options_.output;
    options_.read.on_warning = options_.write.on_warning = [this](const std::string& text) { warn(text); };
  }

  Report run() {
    io::Source source(options_.inputs[0], options_.read);
    io::Output output(options_.output, options_.write);
    io::OutputFile* remap = options_.remap.empty() ? nullptr : &output.files().add(options_.remap);
    start_gpu(source.bytes());
    std::optional<io::Input> input(std::move(source));
    name_ = input->source().name();
    const io::Format format = output.format_for(input->format());

    if (is_gltf(input->format()) && is_gltf(format)) {
      io::GltfEditor editor(input->source());
      weld([&] { weld_primitives(editor, options_, report_); });
      output.write_with([&](io::Target& target) { editor.write(format == io::Format::glb, target); });
      report_.written = {report_.vertices.after, report_.faces.after};
    } else {
      Mesh mesh = input->read();
      input.reset();
      warn_of_idle_tolerances(mesh);
      weld([&] { weld_step(mesh, options_, report_); });
      report_.written = output.write(std::move(mesh));
    }
    if (remap != nullptr && output.renumbered()) {
      throw Error(
          ErrorCode::unsupported,
          options_.output + ": this format numbers the vertices of each part anew, so --remap would not match it");
    }
    if (remap != nullptr) write_npy(report_.weld.remap, *remap);
    output.commit();
    end_stage("write");
    return std::move(report_);
  }

 private:
  void warn(const std::string& text) {
    report_.warnings.push_back(text);
    if (!options_.quiet) print_line("meshweld: warning: " + text);
  }

  void warn_of_idle_tolerances(const Mesh& mesh) {
    const auto check = [&](const std::string& option, const std::string& name) {
      const auto called = [&](const CornerColumn& column) { return is_called(column.values, name); };
      if (!mesh.attributes.empty() || !std::ranges::any_of(mesh.faces.corner_attributes, called)) return;
      warn(name_ + ": " + option + " changes nothing: here " + name + " belongs to corners, which never block a merge");
    };
    if (options_.weld.normal_angle) check("--normal-angle", "normal");
    for (const auto& entry : options_.weld.attribute_tolerances) check("--attribute-tolerance", entry.first);
  }

  void end_stage(const char* name) {
    const auto now = std::chrono::steady_clock::now();
    report_.stages.emplace_back(name, std::chrono::duration<double>(now - std::exchange(stage_start_, now)).count());
  }

  /// Starts the GPU while the file is read, if it is asked for or the file is large enough to pay for it.
  void start_gpu(std::string_view file) {
    const u64 bytes_a_vertex = io::looks_like_text(file) ? 50 : 17;  // As in a soup.
    WeldOptions guess = options_.weld.weld;
    guess.tolerance = options_.tolerance.kind == Tolerance::Kind::automatic ? 1 : options_.tolerance.value;
    const Device device = guess.execution.device;
    if (device == Device::cuda ||
        (device == Device::automatic && gpu_pays(file.size() / bytes_a_vertex, guess, false))) {
      gpu_ = std::async(std::launch::async, start_cuda, guess.execution.cuda_index);
    }
  }

  void weld(Callback<> step) {
    end_stage("read");
    const Execution& execution = options_.weld.weld.execution;
    if (gpu_.valid()) {
      execution.device == Device::cuda ? static_cast<void>(gpu_.get()) : gpu_.wait();
      end_stage("gpu_start");
    }
    try {
      step();
    } catch (const Error& error) {
      if (std::string_view(error.what()).starts_with(name_)) throw;
      throw Error(error.code(), name_ + ": " + error.what());
    }
    if (report_.weld.device == Device::cuda) report_.device = "cuda:" + std::to_string(execution.cuda_index);
    if (execution.device == Device::cuda && report_.weld.device != Device::cuda && report_.vertices.before != 0) {
      warn(name_ + ": the mesh does not fit the GPU's free memory, and was welded on the CPU");
    }
    const u64 collapsed = report_.weld.degenerate_faces - std::min(report_.weld.degenerate_faces, report_.flat_faces);
    if (report_.weld.largest_move > 0 &&
        static_cast<double>(collapsed) > worrying_collapse * static_cast<double>(report_.faces.before)) {
      warn(name_ + ": the tolerance collapsed " + with_commas(collapsed) + " of " + with_commas(report_.faces.before) +
           " faces; it may be too large");
    }
    end_stage("weld");
  }

  Options options_;
  Report report_;
  std::string name_;
  std::future<std::string> gpu_;
  std::chrono::steady_clock::time_point stage_start_ = std::chrono::steady_clock::now();
};

}  // namespace

int weld_command(const Options& options) {
  Report report;
  try {
    with_threads(options.read.threads, [&] { report = WeldJob(options).run(); });
  } catch (const std::bad_alloc&) {
    throw std::runtime_error(options.inputs[0] + ": out of memory");
  }
  if (options.json) {
    print_data(to_json(report));
  } else if (!options.quiet) {
    print_summary(report, options);
  }
  return 0;
}

}  // namespace meshweld::app
