#pragma once

#include <string>

#include "console.hpp"
#include "options.hpp"

namespace meshweld::app {

/// Prints a job's warnings and shows its progress, as far as the options allow. It has to outlive the job.
class Listener {
 public:
  template <class JobOptions>
  Listener(const Options& options, JobOptions& job, Execution& execution) {
    if (options.quiet) return;
    job.on_warning = [](const std::string& text) { print_warning(text); };
    if (!can_show_progress(options.output == "-")) return;
    job.on_stage = [this](std::string_view name) { stage_ = name; };
    execution.on_progress = [this](double done) {
      show_progress(stage_, done);
      return true;
    };
  }
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() = default;

 private:
  std::string stage_;
};

}  // namespace meshweld::app
