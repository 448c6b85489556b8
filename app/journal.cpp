#include "journal.hpp"

#include <unistd.h>

#include "base/text.hpp"
#include "console.hpp"

namespace meshweld::app {
namespace {

Runner::Listener bar_for(const Options& options) {
  const bool data_on_screen = options.output == "-" && isatty(STDOUT_FILENO) != 0;
  return options.quiet || data_on_screen || isatty(STDERR_FILENO) == 0 ? Runner::Listener() : show_progress;
}

}  // namespace

double Journal::seconds() const {
  double total = 0;
  for (const auto& stage : stages) total += stage.second;
  return total;
}

std::string Journal::times(bool verbose) const {
  std::vector<std::string> shares;
  for (const auto& [name, taken] : stages) shares.push_back(name + " " + duration(taken));
  return duration(seconds()) + (verbose ? " (" + join(shares) + ")" : "");
}

Runner::Runner(const Options& options, Journal& journal) : Runner(journal, bar_for(options)) {
  print_warnings_ = !options.quiet;
}

Runner::Runner(Journal& journal, Listener listener)
    : journal_(journal),
      handler_(!listener ? ProgressHandler() : ProgressHandler([this, tell = std::move(listener)](double done) {
        return tell(stage_, done), true;
      })),
      progress_(handler_) {}

void Runner::stage(const std::string& name, double share, const std::string& subject, Callback<> work) {
  const auto start = std::chrono::steady_clock::now();
  stage_ = name;
  try {
    const Stage stage(share);
    poll_progress();
    work();
  } catch (const Error& error) {
    if (subject.empty() || std::string_view(error.what()).starts_with(subject)) throw;
    throw Error(error.code(), subject + ": " + error.what());
  }
  auto entry = std::ranges::find(journal_.stages, name, &std::pair<std::string, double>::first);
  if (entry == journal_.stages.end()) entry = journal_.stages.emplace(entry, name, 0);
  entry->second += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Runner::warn(const std::string& text) {
  if (std::ranges::count(journal_.warnings, text) != 0) return;
  journal_.warnings.push_back(text);
  if (print_warnings_) print_warning(text);
}

ReadOptions Runner::with_warnings(ReadOptions options) {
  options.on_warning = [this](const std::string& text) { warn(text); };
  return options;
}

WriteOptions Runner::with_warnings(WriteOptions options) {
  options.on_warning = [this](const std::string& text) { warn(text); };
  return options;
}

}  // namespace meshweld::app
