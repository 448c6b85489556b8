#include "jobs/job.hpp"

#include <algorithm>
#include <chrono>

namespace meshweld::io {

void Job::stage(const std::string& name, double share, const std::string& subject, Callback<> work) {
  const auto start = std::chrono::steady_clock::now();
  if (on_stage_) on_stage_(name);
  try {
    const Stage stage(share);
    poll_progress();
    work();
  } catch (const Error& error) {
    if (subject.empty() || std::string_view(error.what()).starts_with(subject)) throw;
    fail(error.code(), "{}: {}", subject, error.what());
  }

  auto& stages = notes_->journal().stages;
  auto entry = std::ranges::find(stages, name, &std::pair<std::string, double>::first);
  if (entry == stages.end()) entry = stages.emplace(entry, name, 0);
  entry->second += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace meshweld::io
