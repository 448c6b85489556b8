#include "plan.hpp"

#include <map>

#include "formats/file/references.hpp"
#include "formats/input.hpp"
#include "formats/output.hpp"

namespace meshweld::app {
namespace {

namespace fs = std::filesystem;

class FolderSearch {
 public:
  FolderSearch(const Options& options, std::vector<Task>& tasks)
      : options_(options), tasks_(tasks), destination_(options.output.empty() ? options.out_dir : options.output) {}

  void add(const fs::path& folder, const fs::path& below) {
    std::error_code error;
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error); entry != fs::directory_iterator(); entry.increment(error))
      entries.push_back(*entry);
    if (error) tasks_.push_back({folder, below, "", folder.string() + ": cannot list: " + error.message()});
    std::sort(entries.begin(), entries.end());
    for (const fs::directory_entry& entry : entries) {
      const fs::path name = entry.path().filename();
      const bool link = entry.is_symlink(error);
      if (name.native()[0] == '.' || (link && options_.in_place)) continue;
      if (entry.is_directory(error)) {
        if (!link && !io::same_file(entry, destination_)) add(entry, below / name);
      } else if (is_mesh(name) && !entry.is_other(error) &&
                 (options_.output.empty() || !io::same_file(entry, destination_))) {
        tasks_.push_back({entry.path(), below / name});
      }
    }
  }

 private:
  /// The formats that are only read count where the output has another.
  [[nodiscard]] bool is_mesh(const fs::path& name) const {
    const std::string extension = io::extension_of(name);
    const bool converts = !options_.output.empty() || !options_.write.format.empty();
    return io::format_named(extension) != io::Format::none ||
           (converts && is_one_of(extension, {"fbx", "dae", "3mf", "off"}));
  }

  const Options& options_;
  std::vector<Task>& tasks_;
  fs::path destination_;  ///< What an earlier run wrote is no input.
};

std::string output_in_folder(const Options& options, fs::path name) {
  if (!options.write.format.empty()) {
    const io::OutputFormat format = io::output_format("", options.write);
    if (same_word(name.extension().string(), ".gz")) name.replace_extension();
    name.replace_extension(format.extension + (format.gzip ? ".gz" : ""));
  }
  return options.out_dir / name;
}

[[noreturn]] void refuse(const std::string& reason) { throw Error(ErrorCode::invalid_argument, reason); }

}  // namespace

std::vector<Task> find_inputs(const Options& options) {
  std::vector<Task> tasks;
  for (const std::string& input : options.inputs) {
    std::error_code error;
    if (input == "-" || !fs::is_directory(input, error)) {
      tasks.push_back({input, fs::path(input).filename()});
      continue;
    }
    const std::size_t before = tasks.size();
    FolderSearch(options, tasks).add(input, {});
    if (tasks.size() == before) refuse(input + ": there is no OBJ, PLY, STL, glTF or GLB file in this folder");
  }
  return tasks;
}

std::vector<Task> plan_batch(const Options& options) {
  std::vector<Task> tasks = find_inputs(options);
  if (options.check) return tasks;
  std::map<fs::path, const Task*> writers;
  for (Task& task : tasks) {
    if (!task.problem.empty()) continue;
    task.output = options.in_place ? task.input : output_in_folder(options, task.name);
    const auto [entry, fresh] = writers.emplace(io::resolved(task.output), &task);
    if (!fresh)
      refuse(entry->second->input + " and " + task.input + " would both be written to " + task.output +
             "; nothing was done");
  }
  for (const Task& task : options.in_place ? std::span<const Task>() : tasks) {
    const auto writer = writers.find(io::resolved(task.input));
    if (writer == writers.end()) continue;
    refuse(writer->second == &task
               ? task.input + " would overwrite itself; use --in-place for that"
               : writer->second->input + " would overwrite the input " + task.input + "; nothing was done");
  }
  return tasks;
}

}  // namespace meshweld::app
