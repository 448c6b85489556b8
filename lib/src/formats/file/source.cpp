#include "formats/file/source.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cerrno>
#include <system_error>

#include "platform/file/descriptor.hpp"
#include "platform/progress.hpp"

namespace meshweld::io {
namespace {

/// Below this, reading costs less than mapping.
constexpr off_t mapped_from = off_t{1} << 16;

Array<char> read_all(int file, const std::string& name) {
  Array<char> bytes(mapped_from);
  for (std::size_t size = 0;;) {
    if (size == bytes.size()) bytes.resize(4 * size);
    const ssize_t got = ::read(file, bytes.data() + size, bytes.size() - size);
    if (got < 0 && errno != EINTR) fail_with_errno(name, "cannot read");
    if (got > 0) size += got;
    if (got == 0) {
      bytes.resize(size);
      return bytes;
    }
  }
}

}  // namespace

Source::Source(const std::filesystem::path& path, ReadOptions options)
    : name_(path == "-" ? "standard input" : path.string()), options_(std::move(options)) {
  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file.valid() || ::fstat(file.get(), &status) != 0) fail_with_errno(name_, "cannot open");
  std::error_code ignored;
  folder_ = std::filesystem::absolute(path, ignored).parent_path();

  if (S_ISREG(status.st_mode) && status.st_size >= mapped_from && ::lseek(file.get(), 0, SEEK_CUR) == 0) {
    const auto size = static_cast<std::size_t>(status.st_size);
    void* address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (address != MAP_FAILED) {
      mapping_.reset(address, [size](void* mapped) { ::munmap(mapped, size); });
      bytes_ = {static_cast<const char*>(address), size};
      return;
    }
  }
  replace(read_all(file.get(), name_));
}

Source::Source(std::string name, std::string_view bytes, ReadOptions options)
    : name_(std::move(name)), options_(std::move(options)), bytes_(bytes) {}

void Source::replace(Array<char> bytes) {
  owned_ = std::move(bytes);
  bytes_ = {owned_.data(), owned_.size()};
  mapping_.reset();
}

void Source::release(u64 begin, u64 end) const {
  report_progress(end, bytes_.size());
  if (!mapping_) return;
  constexpr u64 page = u64{1} << 16;  // A multiple of every page size in use.
  char* base = static_cast<char*>(mapping_.get());
  const u64 lead = bytes_.data() - base;
  const u64 first = (lead + begin) / page * page;
  const u64 last = (lead + end) / page * page;
  if (last > first) ::madvise(base + first, last - first, MADV_DONTNEED);
}

void Source::fail(const std::string& cause, ErrorCode code) const { throw Error(code, name_ + ": " + cause); }

void Source::fail_at_line(u64 offset, const std::string& cause) const {
  u64 line = 1;
  for (u64 at = 0; at < offset && at + 1 < bytes_.size(); ++at) {
    line += bytes_[at] == '\n' || (bytes_[at] == '\r' && bytes_[at + 1] != '\n') ? 1 : 0;
  }
  throw Error(ErrorCode::bad_file, name_ + ":" + std::to_string(line) + ": " + cause);
}

void Source::fail_at_byte(u64 offset, const std::string& cause) const {
  fail("byte " + std::to_string(offset) + ": " + cause);
}

void Source::warn(const std::string& text) const {
  if (options_.on_warning) options_.on_warning(name_ + ": " + text);
}

void Source::check_count(u64 count, const char* what) const {
  if (count <= max_vertices) return;
  fail(std::to_string(count) + " " + what + " are more than the limit of " + std::to_string(max_vertices),
       ErrorCode::too_large);
}

}  // namespace meshweld::io
