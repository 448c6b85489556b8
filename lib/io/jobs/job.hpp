#pragma once

#include <memory>
#include <string>

#include "file/source.hpp"
#include "platform/parallel.hpp"

namespace meshweld::io {

/// A job on files: it runs stages, times them, and keeps their notes.
class Job {
 public:
  Job(WarningHandler on_warning, StageHandler on_stage, std::set<std::filesystem::path> named_folders = {})
      : notes_(std::make_shared<Notes>(std::move(on_warning))),
        on_stage_(std::move(on_stage)),
        named_folders_(std::move(named_folders)) {}

  /// `share` is its part of the work that is left. An error that does not name a file gets `subject`.
  void stage(const std::string& name, double share, const std::string& subject, Callback<> work);

  [[nodiscard]] Source open(const std::filesystem::path& path, bool allow_outside_references) const {
    Source source(path, {.allow_outside_references = allow_outside_references}, notes_);
    source.named_folders = named_folders_;
    return source;
  }

  [[nodiscard]] const std::set<std::filesystem::path>& named_folders() const { return named_folders_; }

  [[nodiscard]] const std::shared_ptr<Notes>& notes() const { return notes_; }

 private:
  std::shared_ptr<Notes> notes_;
  StageHandler on_stage_;
  std::set<std::filesystem::path> named_folders_;
};

}  // namespace meshweld::io
