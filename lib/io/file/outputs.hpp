#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <set>

#include "file/notes.hpp"
#include "system/output_file.hpp"

namespace meshweld::io {

class FileUsers;

/// What the jobs of a batch share, so that they can write side by side.
struct BatchContext {
  std::function<void()> wait_for_turn{};  ///< Called before a file beside the output is named.
  std::shared_ptr<FileUsers> file_users{};
};

/// Files that belong together, such as a mesh and its materials. None appears until all are complete.
class Outputs {
 public:
  /// `inputs` are the files that the job has read. One of those is replaced only if it is still as it was read, and
  /// only once its successor is on the disk.
  explicit Outputs(std::shared_ptr<Notes::Stamps> inputs) : inputs_(std::move(inputs)) {}

  /// The first is the main file.
  OutputFile& add(const std::filesystem::path& path);
  OutputFile& main_file() { return files_.front(); }
  void add_whole(const std::filesystem::path& path, std::string_view bytes);
  [[nodiscard]] bool has(const std::filesystem::path& path) const { return paths_.contains(path); }

  [[nodiscard]] bool replaces_an_input() const;

  /// Whether `add_whole` was given a file that exists.
  [[nodiscard]] bool replaces_a_companion() const { return replaces_a_companion_; }

  /// Of all that `add_whole` was given.
  [[nodiscard]] u64 companion_bytes() const { return companion_bytes_; }

  /// No two renames are atomic together. So where a companion is replaced, a form of the main file that needs neither
  /// the old companion nor the new has to stand in between.
  OutputFile& add_interim();

  /// The main file appears last, so it never refers to a file that is missing.
  void commit();

  void wait_for_turn() const {
    if (batch.wait_for_turn) batch.wait_for_turn();
  }

  BatchContext batch;

 private:
  void note_if_input(const std::filesystem::path& path);
  void close(OutputFile& file) const;
  void refuse_changed_inputs() const;

  std::shared_ptr<Notes::Stamps> inputs_;
  std::deque<OutputFile> files_;
  std::optional<OutputFile> interim_;
  bool replaces_a_companion_ = false;
  u64 companion_bytes_ = 0;
  std::filesystem::path main_path_;
  std::set<std::filesystem::path> paths_;
  std::set<std::filesystem::path> replaced_inputs_;  ///< Resolved.
};

}  // namespace meshweld::io
