#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "options.hpp"
#include "platform/parallel.hpp"

namespace meshweld::app {

/// The warnings and the timings of one job.
struct Journal {
  std::vector<std::string> warnings;
  std::vector<std::pair<std::string, double>> stages;  ///< Names and seconds.

  [[nodiscard]] double seconds() const;
  /// The total, and if `verbose`, each stage's share.
  [[nodiscard]] std::string times(bool verbose) const;
};

/// Runs a job's stages: times them, shows their progress, and keeps and prints their warnings.
class Runner {
 public:
  /// Hears a stage's name and the share of the job that is done.
  using Listener = std::function<void(std::string_view, double)>;

  /// A job that is one of many has a listener of its own, and leaves its warnings for later.
  Runner(const Options& options, Journal& journal);
  Runner(Journal& journal, Listener listener);

  /// `share` is its part of the work that is left. Errors that do not name a file get `subject`.
  void stage(const std::string& name, double share, const std::string& subject, Callback<> work);

  void warn(const std::string& text);
  [[nodiscard]] ReadOptions with_warnings(ReadOptions options);
  [[nodiscard]] WriteOptions with_warnings(WriteOptions options);

 private:
  Journal& journal_;
  bool print_warnings_ = false;
  std::string stage_;
  ProgressHandler handler_;
  ProgressScope progress_;
};

}  // namespace meshweld::app
