#include "files/plan.hpp"

#include <algorithm>
#include <map>

#include "formats/output.hpp"

namespace meshweld::io {
namespace {

namespace fs = std::filesystem;

class FolderSearch {
 public:
  FolderSearch(const FileDestination& destination, bool converts, std::vector<Task>& tasks)
      : destination_(destination), converts_(converts), tasks_(tasks) {}

  void add(const fs::path& folder, const fs::path& below) {
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error))
      entries.push_back(*entry);
    if (error) tasks_.push_back({folder, below, "", message("{}: cannot list: {}", folder.string(), error.message())});
    std::sort(entries.begin(), entries.end());

    for (const fs::directory_entry& entry : entries) {
      const fs::path name = entry.path().filename();
      const bool is_link = entry.is_symlink(error);
      if (name.native()[0] == '.' || (is_link && destination_.kind() == FileDestination::Kind::in_place)) continue;
      if (entry.is_directory(error)) {
        if (!is_link && !is_earlier_output(entry)) add(entry, below / name);
      } else if (is_mesh(name) && !entry.is_other(error) && !is_earlier_output(entry)) {
        tasks_.push_back({entry.path(), below / name});
      }
    }
  }

 private:
  [[nodiscard]] bool is_mesh(const fs::path& name) const {
    const Codec* codec = codec_named(extension_of(name));
    return codec != nullptr && (codec->round_trips || converts_);
  }

  [[nodiscard]] bool is_earlier_output(const fs::path& path) const {
    return !destination_.path().empty() && same_file(path, destination_.path());
  }

  const FileDestination& destination_;
  bool converts_;
  std::vector<Task>& tasks_;
};

fs::path name_in_format(fs::path name, const std::string& format) {
  if (format.empty()) return name;
  const OutputFormat output = output_format("", format);
  if (same_word(name.extension().string(), ".gz")) name.replace_extension();
  return name.replace_extension(std::string(output.codec->traits.name) + (output.gzip ? ".gz" : ""));
}

void refuse_collisions(const std::vector<Task>& tasks, bool in_place) {
  std::map<fs::path, const Task*> task_of_output;
  for (const Task& task : tasks) {
    if (!task.problem.empty()) continue;
    const auto [entry, is_new] = task_of_output.emplace(resolved(task.output), &task);
    if (is_new) continue;
    fail(ErrorCode::invalid_argument, "{} and {} would both be written to {}; nothing was done", entry->second->input,
         task.input, task.output);
  }
  if (in_place) return;
  for (const Task& task : tasks) {
    const auto entry = task_of_output.find(resolved(task.input));
    if (entry == task_of_output.end()) continue;
    if (entry->second == &task)
      fail(ErrorCode::invalid_argument, "{} would overwrite itself; use `in_place` for that", task.input);
    fail(ErrorCode::invalid_argument, "{} would overwrite the input {}; nothing was done", entry->second->input,
         task.input);
  }
}

}  // namespace

std::vector<Task> find_inputs(std::span<const fs::path> inputs, const FileDestination& destination, bool converts) {
  if (inputs.empty()) fail(ErrorCode::invalid_argument, "there is no input");
  if (std::ranges::count(inputs, "-") > 1) fail(ErrorCode::invalid_argument, "only one input can be standard input");
  std::vector<Task> tasks;
  for (const fs::path& input : inputs) {
    std::error_code error;
    if (input == "-" || !fs::is_directory(input, error)) {
      tasks.push_back({input, input.filename()});
      continue;
    }
    const std::size_t found_before = tasks.size();
    FolderSearch(destination, converts, tasks).add(input, {});
    if (tasks.size() != found_before) continue;
    fail(ErrorCode::invalid_argument, "{}: there is no mesh file ({}) in this folder", input.string(),
         list_formats([](const Codec& codec) { return codec.round_trips; }));
  }
  return tasks;
}

std::vector<Task> plan_batch(std::span<const fs::path> inputs, const FileDestination& folder,
                             const std::string& format) {
  std::vector<Task> tasks = find_inputs(inputs, folder, !format.empty());
  if (folder.kind() == FileDestination::Kind::check) return tasks;
  const bool in_place = folder.kind() == FileDestination::Kind::in_place;
  for (Task& task : tasks) {
    if (task.input == "-") fail(ErrorCode::invalid_argument, "standard input has no name to write to; use `output`");
    if (task.problem.empty())
      task.output = in_place ? fs::path(task.input) : folder.path() / name_in_format(task.name, format);
  }
  refuse_collisions(tasks, in_place);
  return tasks;
}

void check_destination(const FileDestination& destination, const FileWeldOptions& options) {
  if (destination.kind() == FileDestination::Kind::path) {
    if (destination.path().empty()) fail(ErrorCode::invalid_argument, "the path of the output is empty");
  } else if (!options.format.empty()) {
    fail(ErrorCode::invalid_argument, "`in_place` and `check` keep each file's format, so they take no `format`");
  }
}

}  // namespace meshweld::io
