#include "file/outputs.hpp"

#include "base/message.hpp"
#include "file/references.hpp"

namespace meshweld::io {

namespace fs = std::filesystem;

OutputFile& Outputs::add(const fs::path& path) {
  if (files_.empty()) main_path_ = path;
  paths_.insert(path);
  return files_.emplace_back(path);
}

void Outputs::add_whole(const fs::path& path, std::string_view bytes) {
  if (FileStamp::of(path)) replaces_a_companion_ = true;
  OutputFile& file = add(path);
  file.write(bytes);
  companion_bytes_ += bytes.size();
  note_if_input(main_path_);
  note_if_input(path);
  close(file);  // A scene can have more textures than a process has descriptors.
}

OutputFile& Outputs::add_interim() { return interim_.emplace(main_path_); }

bool Outputs::replaces_an_input() const {
  return !descriptor_named_by(main_path_) && inputs_->contains(resolved(main_path_));
}

void Outputs::note_if_input(const fs::path& path) {
  const fs::path real = resolved(path);
  if (!descriptor_named_by(path) && inputs_->contains(real)) replaced_inputs_.insert(real);
}

void Outputs::close(OutputFile& file) const {
  if (!replaced_inputs_.empty()) file.sync();
  file.close();
}

void Outputs::refuse_changed_inputs() const {
  for (const fs::path& path : replaced_inputs_) {
    if (FileStamp::of(path) == inputs_->at(path)) continue;
    fail(ErrorCode::io_failure, "{}: left as it is, since something else changed {} after it was read",
         main_path_.string(), path == resolved(main_path_) ? "it" : path.filename().string());
  }
}

void Outputs::commit() {
  for (const fs::path& path : paths_) note_if_input(path);
  for (OutputFile& file : files_) close(file);
  if (interim_) close(*interim_);
  refuse_changed_inputs();

  if (interim_) interim_->commit();
  for (auto file = files_.rbegin(); file != files_.rend(); ++file) file->commit();
  for (const fs::path& path : replaced_inputs_) (*inputs_)[path] = FileStamp::of(path).value_or(FileStamp{});
}

}  // namespace meshweld::io
