#include <nanobind/stl/string.h>

#include <chrono>
#include <memory>
#include <mutex>
#include <thread>
#include <type_traits>
#include <utility>

#include "options.hpp"

namespace meshweld::python {
namespace {

constexpr const char* warnings_key = "on_warning";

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

WarningHandler warning_handler_in(const nb::dict& given) {
  return given.contains(warnings_key) ? nb::cast<const Warnings&>(given[warnings_key]).handler() : WarningHandler();
}

template <class Options>
Options with_handlers(Options options, const nb::dict& given) {
  options.on_warning = warning_handler_in(given);
  options.on_progress = signal_checker();
  return options;
}

}  // namespace

FileWeldOptions options_from(const nb::dict& given) {
  FileWeldOptions options{.on_warning = warning_handler_in(given)};
  options.mesh.weld.execution = {.device = Device::cpu, .on_progress = signal_checker()};
  for (const auto [key, texts] : given) {
    const auto name = nb::cast<std::string>(key);
    if (name == warnings_key) continue;
    for (const nb::handle text : texts) set_option(options, name, content_of(nb::cast<nb::bytes>(text)));
  }
  return options;
}

Execution execution_from(const nb::dict& given) { return options_from(given).mesh.weld.execution; }

ReadOptions read_options_from(const nb::dict& given) {
  return with_handlers(read_options_of(options_from(given)), given);
}

WriteOptions write_options_from(const nb::dict& given) {
  return with_handlers(write_options_of(options_from(given)), given);
}

InspectOptions inspect_options_from(const nb::dict& given) {
  InspectOptions options = inspect_options_of(options_from(given));
  options.execution.on_progress = signal_checker();
  return options;
}

DiffOptions diff_options_from(const nb::dict& given) {
  DiffOptions options = diff_options_of(options_from(given));
  options.compare.execution.on_progress = signal_checker();
  return options;
}

void bind_options(nb::module_& module) {
  nb::class_<Warnings>(module, "Warnings").def(nb::init<>()).def("take", &Warnings::take);
}

}  // namespace meshweld::python
