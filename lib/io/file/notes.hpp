#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <unordered_set>

#include "meshweld/journal.hpp"
#include "system/input_file.hpp"

namespace meshweld::io {

/// What readers and writers note during one job. There is no way to tell of a loss but to add it to the one list.
class Notes {
 public:
  explicit Notes(WarningHandler on_warning = {}) : on_warning_(std::move(on_warning)) {}

  /// Each text counts once.
  void warn(const std::string& file, const std::string& text) { add_warning(file + ": " + text); }
  void lose(const std::string& file, const std::string& what) {
    if (add_warning(file + ": " + what)) journal_.losses.push_back({file, what});
  }

  /// For geometry that is copied unwelded. `what` is a sentence.
  void pass_through(const std::string& file, const std::string& what) {
    if (add_warning(file + ": " + what)) passed_through_.push_back({file, what});
  }
  [[nodiscard]] const Losses& passed_through() const { return passed_through_; }

  /// Takes over losses that have been told of already.
  void inherit(const Losses& losses) {
    for (const Loss& loss : losses) {
      if (told_.insert(loss.file + ": " + loss.what).second) journal_.losses.push_back(loss);
    }
  }

  [[nodiscard]] const Losses& losses() const { return journal_.losses; }
  Journal& journal() { return journal_; }

  /// The state in which each input was read, by its resolved path. Later jobs on the same inputs may share it.
  using Stamps = std::map<std::filesystem::path, FileStamp>;
  std::shared_ptr<Stamps> inputs = std::make_shared<Stamps>();

  u64 input_bytes = 0;        ///< Of the inputs and their buffers, as they are stored.
  bool has_streamed = false;  ///< A pipe or a device has been opened for output.

 private:
  bool add_warning(const std::string& text) {
    if (!told_.insert(text).second) return false;
    journal_.warnings.push_back(text);
    if (on_warning_) on_warning_(text);
    return true;
  }

  WarningHandler on_warning_;
  Journal journal_;
  Losses passed_through_;
  std::unordered_set<std::string> told_;
};

}  // namespace meshweld::io
