#include "platform/file/input_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstdint>

#include "platform/file/descriptor.hpp"

namespace meshweld {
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

std::optional<FileStamp> stamp_from(const struct stat& status) {
  constexpr i64 ns_in_second = 1'000'000'000;
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  const u64 modified = static_cast<u64>(status.st_mtim.tv_sec) * ns_in_second + status.st_mtim.tv_nsec;
  return FileStamp{status.st_dev, status.st_ino, status.st_size, static_cast<i64>(modified)};
}

}  // namespace

std::optional<FileStamp> FileStamp::of(const std::filesystem::path& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? stamp_from(status) : std::nullopt;
}

InputFile::InputFile(const std::filesystem::path& path, const std::string& name) {
  const Descriptor file =
      path == "-" ? Descriptor::copy_of(STDIN_FILENO) : Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file.valid() || ::fstat(file.get(), &status) != 0) fail_with_errno(name, "cannot open");
  stamp_ = stamp_from(status);

  if (stamp_ && status.st_size >= mapped_from && ::lseek(file.get(), 0, SEEK_CUR) == 0) {
    mapped_size_ = static_cast<std::size_t>(status.st_size);
    void* address = ::mmap(nullptr, mapped_size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
    if (address != MAP_FAILED) {
      mapping_.reset(address, [size = mapped_size_](void* mapped) { ::munmap(mapped, size); });
      return;
    }
  }
  owned_ = read_all(file.get(), name);
}

void InputFile::release(std::string_view part) const {
  if (!mapping_) return;
  // One page fault can map all that a page table covers, and so bring back neighbours that were released before.
  constexpr u64 page_table_span = u64{1} << 21;
  char* base = static_cast<char*>(mapping_.get());
  const u64 skew = reinterpret_cast<std::uintptr_t>(base) % page_table_span;
  const u64 begin = skew + (part.data() - base);
  const u64 first = std::max(begin / page_table_span * page_table_span, skew) - skew;
  const u64 end = divide_up(begin + part.size(), page_table_span) * page_table_span - skew;
  const u64 last = std::min<u64>(end, mapped_size_);
  if (last > first) ::madvise(base + first, last - first, MADV_DONTNEED);
}

}  // namespace meshweld
