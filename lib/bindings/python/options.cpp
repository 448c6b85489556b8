#include "options.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <memory>
#include <mutex>
#include <thread>
#include <type_traits>
#include <utility>

namespace meshweld::python {
namespace {

/// Keeps the library's warnings, from any thread, until Python can raise them.
class Warnings {
 public:
  [[nodiscard]] WarningHandler handler() const {
    return [heard = heard_](const std::string& text) {
      const std::scoped_lock lock(heard->mutex);
      heard->texts.push_back(text);
    };
  }

  nb::list take() {
    std::vector<std::string> texts;
    {
      const std::scoped_lock lock(heard_->mutex);
      texts.swap(heard_->texts);
    }
    nb::list list;
    for (const std::string& text : texts) list.append(text_of(text));
    return list;
  }

 private:
  struct Heard {
    std::mutex mutex;
    std::vector<std::string> texts;
  };

  std::shared_ptr<Heard> heard_ = std::make_shared<Heard>();
};

/// Runs Python's signal handlers now and then, and passes on what they raise.
ProgressHandler signal_checker() {
  using Clock = std::chrono::steady_clock;
  // Taking the interpreter's lock can cost a whole turn of another thread. The more it cost, the later it is taken
  // again.
  static constexpr int work_for_each_wait = 20;
  return
      [caller = std::this_thread::get_id(), next = Clock::now() + std::chrono::milliseconds(10)](double done) mutable {
        const Clock::time_point start = Clock::now();
        if (done == 1 || std::this_thread::get_id() != caller || start < next) return true;
        const nb::gil_scoped_acquire lock;
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        next = start + work_for_each_wait * (Clock::now() - start);
        return true;
      };
}

template <class T>
void read(const nb::dict& given, const char* name, T& field) {
  if (!given.contains(name)) return;
  const nb::object value = given[name];
  if constexpr (std::is_enum_v<T>) {
    field = static_cast<T>(nb::cast<int>(value));
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    field = path_of(nb::cast<nb::bytes>(value));
  } else if constexpr (std::is_same_v<T, WarningHandler>) {
    field = nb::cast<const Warnings&>(value).handler();
  } else if constexpr (std::is_same_v<T, Tolerance>) {
    field = nb::isinstance<nb::str>(value) ? Tolerance::parse(nb::cast<std::string>(value)) : nb::cast<double>(value);
  } else if constexpr (std::is_same_v<T, Normals>) {
    field = Normals::parse(nb::cast<std::string>(value));
  } else if constexpr (std::is_same_v<T, std::optional<UpChange>>) {
    field = UpChange::parse(nb::cast<std::string>(value));
  } else {
    field = nb::cast<T>(value);
  }
}

template <class Options>
void read_attribute_options(const nb::dict& given, Options& options) {
  read(given, "ignore", options.ignore);
  read(given, "normal_angle", options.normal_angle);
  read(given, "attribute_tolerances", options.attribute_tolerances);
}

template <class Options>
void read_input_options(const nb::dict& given, Options& options) {
  read(given, "allow_outside_references", options.allow_outside_references);
  read(given, "on_warning", options.on_warning);
}

template <class Options>
void read_output_options(const nb::dict& given, Options& options) {
  read(given, "format", options.format);
  read(given, "encoding", options.encoding);
  read(given, "precision", options.precision);
  read(given, "copy_references", options.copy_references);
}

}  // namespace

Execution execution_from(const nb::dict& given) {
  Execution execution{.device = Device::cpu, .on_progress = signal_checker()};
  read(given, "device", execution.device);
  read(given, "cuda_index", execution.cuda_index);
  read(given, "threads", execution.threads);
  read(given, "device_memory_limit", execution.device_memory_limit);
  return execution;
}

MeshWeldOptions weld_options_from(const nb::dict& given) {
  MeshWeldOptions options;
  options.weld.execution = execution_from(given);
  read(given, "tolerance", options.tolerance);
  read(given, "chain", options.weld.chain);
  read(given, "order", options.weld.order);
  read_attribute_options(given, options);
  read(given, "per_object", options.per_object);
  read(given, "boundary_only", options.boundary_only);
  read(given, "keep_degenerate", options.keep_degenerate);
  read(given, "drop_duplicate_faces", options.drop_duplicate_faces);
  read(given, "drop_unused", options.drop_unused);
  read(given, "deformable", options.deformable);
  read(given, "repair", options.repair);
  read(given, "stitch", options.stitch);
  read(given, "orient", options.orient);
  read(given, "manifold", options.manifold);
  read(given, "max_gap", options.max_gap);
  read(given, "across_primitives", options.across_primitives);
  read(given, "scale", options.scale);
  read(given, "up", options.up);
  read(given, "merge", options.merge);
  read(given, "normals", options.normals);
  return options;
}

ReadOptions read_options_from(const nb::dict& given) {
  ReadOptions options{.on_progress = signal_checker()};
  read(given, "threads", options.threads);
  read_input_options(given, options);
  return options;
}

WriteOptions write_options_from(const nb::dict& given) {
  WriteOptions options{.on_progress = signal_checker()};
  read_output_options(given, options);
  read(given, "ignore", options.ignore);
  read(given, "threads", options.threads);
  read(given, "on_warning", options.on_warning);
  return options;
}

FileWeldOptions file_options_from(const nb::dict& given) {
  FileWeldOptions options{.mesh = weld_options_from(given)};
  read_input_options(given, options);
  read_output_options(given, options);
  read(given, "topology", options.topology);
  read(given, "remap", options.remap);
  read(given, "preview", options.preview);
  read(given, "require", options.require);
  if (given.contains("memory_limit"))
    options.memory_limit = parse_memory_size(nb::cast<std::string>(given["memory_limit"]));
  read(given, "temp_dir", options.temp_dir);
  read(given, "view", options.view);
  return options;
}

InspectOptions inspect_options_from(const nb::dict& given) {
  InspectOptions options{.execution = execution_from(given)};
  read_input_options(given, options);
  read(given, "preview", options.preview);
  read(given, "max_gap", options.max_gap);
  read(given, "require", options.require);
  read(given, "view", options.view);
  return options;
}

DiffOptions diff_options_from(const nb::dict& given) {
  DiffOptions options;
  options.compare.execution = execution_from(given);
  read(given, "tolerance", options.tolerance);
  read_attribute_options(given, options.compare);
  read_input_options(given, options);
  return options;
}

void bind_options(nb::module_& module) {
  nb::class_<Warnings>(module, "Warnings").def(nb::init<>()).def("take", &Warnings::take);
}

}  // namespace meshweld::python
