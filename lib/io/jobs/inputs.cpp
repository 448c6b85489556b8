#include "jobs/inputs.hpp"

#include <algorithm>
#include <map>

#include "formats/output.hpp"

namespace meshweld::io {
namespace {

namespace fs = std::filesystem;

class FolderSearch {
 public:
  FolderSearch(const FileDestination& destination, bool converts, Inputs& found)
      : destination_(destination), converts_(converts), tasks_(found.tasks), skipped_(found.skipped) {}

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
      const bool is_folder = entry.is_directory(error);
      if (name.native()[0] == '.' || !(is_folder || is_named_as_mesh(name)) || is_earlier_output(entry)) continue;
      if (const char* reason = is_folder ? why_not_entered(is_link) : why_not_taken(entry, is_link)) {
        skipped_.push_back({entry.path(), reason});
      } else if (is_folder) {
        add(entry, below / name);
      } else {
        tasks_.push_back({entry.path(), below / name});
      }
    }
  }

 private:
  /// Assimp also claims extensions that are mostly something else, such as xml and raw.
  static bool is_named_as_mesh(const fs::path& name) {
    const std::string extension = extension_of(name);
    return codec_named(extension) != nullptr ||
           is_one_of(extension, {"3ds",  "abc",  "ac",   "amf", "ase",     "blend", "drc", "dxf",  "ifc", "iges",
                                 "igs",  "lwo",  "md2",  "md3", "md5mesh", "ms3d",  "smd", "step", "stp", "usd",
                                 "usda", "usdc", "usdz", "vrm", "vtk",     "vtp",   "wrl", "x3d",  "zae"});
  }

  // These two give null if there is no reason.
  static const char* why_not_entered(bool is_link) { return is_link ? "it is a link to a folder" : nullptr; }

  [[nodiscard]] const char* why_not_taken(const fs::directory_entry& entry, bool is_link) const {
    const Codec* codec = codec_named(extension_of(entry.path()));
    std::error_code error;
    if (codec == nullptr) return "a folder does not stand for files of this format";
    if (entry.is_other(error)) return "it is no regular file";
    if (!codec->round_trips && !converts_) return "meshweld cannot write this format back whole; `format` converts it";
    const bool in_place = destination_.kind() == FileDestination::Kind::in_place;
    return is_link && in_place ? "it is a link, which `in_place` follows only if it is named" : nullptr;
  }

  [[nodiscard]] bool is_earlier_output(const fs::path& path) const {
    return !destination_.path().empty() && same_file(path, destination_.path());
  }

  const FileDestination& destination_;
  bool converts_;
  std::vector<Task>& tasks_;
  std::vector<SkippedFile>& skipped_;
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

Inputs find_inputs(std::span<const fs::path> inputs, const FileDestination& destination, bool converts) {
  if (inputs.empty()) fail(ErrorCode::invalid_argument, "there is no input");
  if (std::ranges::count(inputs, "-") > 1) fail(ErrorCode::invalid_argument, "only one input can be standard input");
  Inputs found;
  std::vector<Task>& tasks = found.tasks;
  for (const fs::path& input : inputs) {
    std::error_code error;
    if (input == "-" || !fs::is_directory(input, error)) {
      tasks.push_back({input, input.filename()});
      continue;
    }
    found.named_folders.insert(resolved(input));
    const std::size_t found_before = tasks.size();
    const std::size_t skipped_before = found.skipped.size();
    FolderSearch(destination, converts, found).add(input, {});
    if (tasks.size() != found_before) continue;
    if (found.skipped.size() != skipped_before) {
      const SkippedFile& first = found.skipped[skipped_before];
      fail(ErrorCode::invalid_argument, "{}: there is nothing to take in this folder; {} is {}", input.string(),
           first.file, describe_skip(first));
    }
    fail(ErrorCode::invalid_argument, "{}: there is no mesh file ({}) in this folder", input.string(),
         list_formats([](const Codec& codec) { return codec.round_trips; }));
  }
  return found;
}

Inputs plan_batch(std::span<const fs::path> inputs, const FileDestination& folder, const std::string& format) {
  Inputs found = find_inputs(inputs, folder, !format.empty());
  if (folder.kind() == FileDestination::Kind::check) return found;
  const bool in_place = folder.kind() == FileDestination::Kind::in_place;
  for (Task& task : found.tasks) {
    if (task.input == "-") fail(ErrorCode::invalid_argument, "standard input has no name to write to; use `output`");
    if (task.problem.empty())
      task.output = in_place ? fs::path(task.input) : folder.path() / name_in_format(task.name, format);
  }
  refuse_collisions(found.tasks, in_place);
  return found;
}

std::string describe_skip(const SkippedFile& file) { return "skipped, since " + file.reason; }

void warn_of_skipped(const std::vector<SkippedFile>& skipped, const WarningHandler& on_warning) {
  if (!on_warning) return;
  for (const SkippedFile& file : skipped) on_warning(message("{}: {}", file.file, describe_skip(file)));
}

void check_destination(const FileDestination& destination, const FileWeldOptions& options) {
  if (destination.kind() == FileDestination::Kind::path) {
    if (destination.path().empty()) fail(ErrorCode::invalid_argument, "the path of the output is empty");
  } else if (!options.format.empty()) {
    fail(ErrorCode::invalid_argument, "`in_place` and `check` keep each file's format, so they take no `format`");
  }
}

}  // namespace meshweld::io
