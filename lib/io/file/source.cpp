#include "file/source.hpp"

#include "platform/parallel.hpp"

namespace meshweld::io {
namespace {

u64 usual_chunk_size() {
  constexpr u64 bytes_for_each_item = 8;
  return bytes_for_each_item * block_size();
}

}  // namespace

Source::Source(const std::filesystem::path& path, const ReadOptions& options, std::shared_ptr<Notes> notes,
               const Paging& paging)
    : chunk_size(usual_chunk_size()),
      name_(path == "-" ? "standard input" : path.string()),
      allow_outside_references_(options.allow_outside_references),
      notes_(notes ? std::move(notes) : std::make_shared<Notes>(options.on_warning)),
      file_(path, name_, paging),
      bytes_(file_.bytes()) {
  std::error_code ignored;
  folder_ = std::filesystem::absolute(path, ignored).parent_path();
  notes_->input_bytes += file_.bytes().size();
  if (const auto& stamp = file_.stamp(); stamp)
    notes_->inputs->emplace(resolved(path == "-" ? "/dev/stdin" : path), *stamp);
}

Source::Source(std::string name, std::string_view bytes, const ReadOptions& options)
    : chunk_size(usual_chunk_size()),
      name_(std::move(name)),
      allow_outside_references_(options.allow_outside_references),
      notes_(std::make_shared<Notes>(options.on_warning)),
      bytes_(bytes) {}

void Source::replace(Array<char> bytes) {
  file_ = InputFile(std::move(bytes));
  bytes_ = file_.bytes();
}

void Source::release(u64 begin, u64 end) const {
  report_progress(end, bytes_.size());
  file_.release(bytes_.substr(begin, end - begin));
}

void Source::fail(const std::string& cause, ErrorCode code) const { meshweld::fail(code, "{}: {}", name_, cause); }

void Source::fail_at_line(u64 offset, const std::string& cause) const {
  u64 line = 1;
  for (u64 at = 0; at < offset && at + 1 < bytes_.size(); ++at) {
    const bool ends_line = bytes_[at] == '\n' || (bytes_[at] == '\r' && bytes_[at + 1] != '\n');
    if (ends_line) ++line;
  }
  meshweld::fail(ErrorCode::bad_file, "{}:{}: {}", name_, line, cause);
}

void Source::fail_at_byte(u64 offset, const std::string& cause) const { fail(message("byte {}: {}", offset, cause)); }

void Source::check_count(u64 count, const char* what) const {
  if (count <= max_vertices) return;
  fail(message("{} {} are more than the limit of {}", count, what, max_vertices), ErrorCode::too_large);
}

}  // namespace meshweld::io
