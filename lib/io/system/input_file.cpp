#include "system/input_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>

#include "meshweld/io.hpp"
#include "platform/parallel.hpp"
#include "system/descriptor.hpp"
#include "system/scratch_file.hpp"

namespace meshweld {
namespace {

/// Below this, reading costs less than mapping.
constexpr off_t mapped_from = off_t{1} << 16;

constexpr u64 piece_size = u64{4} << 20;

std::atomic<bool> mapping_is_allowed = false;

/// The files that are mapped, by the address of their ends.
struct Mappings {
  struct File {
    const void* begin;
    std::string name;
  };

  std::mutex mutex;
  std::map<const void*, File> by_end;
};

/// Never destroyed, since a document may be a static object.
Mappings& mappings() {
  static auto* const all = new Mappings;
  return *all;
}

[[noreturn]] void fail_as_changed(const std::string& name) {
  throw Error(ErrorCode::io_failure, name + ": another program changed it while it was read");
}

Array<char> read_stream(int file, const std::string& name) {
  Array<char> bytes(mapped_from);
  for (std::size_t size = 0;;) {
    if (size == bytes.size()) bytes.resize(4 * size);
    const ssize_t got = ::read(file, bytes.data() + size, bytes.size() - size);
    if (got < 0 && !may_retry(file, POLLIN)) fail_with_errno(name, "cannot read");
    if (got > 0) size += got;
    if (got == 0) {
      bytes.resize(size);
      return bytes;
    }
    poll_progress();
  }
}

void read_at(int file, u64 offset, std::span<char> bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t got = ::pread(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) fail_with_errno(name, "cannot read");
    if (got == 0) fail_as_changed(name);
    bytes = bytes.subspan(got);
    offset += got;
  }
}

Array<char> read_large_file(int file, u64 size, const std::string& name) {
  Array<char> bytes(size);
  const auto read_piece = [&](u64 begin, u64 end) { read_at(file, begin, {&bytes[begin], end - begin}, name); };
  parallel_blocks(size, read_piece, piece_size);
  return bytes;
}

void copy_large_file(int file, u64 size, const std::string& name, const ScratchFile& copy) {
  Array<char> buffer(piece_size);
  for (u64 begin = 0; begin < size; begin += piece_size) {
    poll_progress();
    const std::span<char> piece(buffer.data(), std::min(piece_size, size - begin));
    read_at(file, begin, piece, name);
    copy.write(begin, std::as_bytes(piece));
  }
}

std::optional<FileStamp> stamp_from(const struct stat& status) {
  constexpr i64 ns_in_second = 1'000'000'000;
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  const u64 modified = static_cast<u64>(status.st_mtim.tv_sec) * ns_in_second + status.st_mtim.tv_nsec;
  return FileStamp{status.st_dev, status.st_ino, status.st_size, static_cast<i64>(modified)};
}

std::optional<FileStamp> stamp_of(const Descriptor& file, const std::string& name) {
  struct stat status {};
  if (!file.valid() || ::fstat(file.get(), &status) != 0) fail_with_errno(name, "cannot open");
  return stamp_from(status);
}

Descriptor open_input(const std::filesystem::path& path) {
  return path == "-" ? Descriptor::copy_of(STDIN_FILENO) : Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

void allow_mapped_inputs(bool allowed) noexcept { mapping_is_allowed = allowed; }

bool inputs_are_mapped() { return mapping_is_allowed; }

std::string mapped_input_at(const void* address) {
  const std::scoped_lock lock(mappings().mutex);
  const auto found = mappings().by_end.upper_bound(address);
  const bool is_inside = found != mappings().by_end.end() && !std::less()(address, found->second.begin);
  return is_inside ? found->second.name : "";
}

std::pair<std::string, u64> read_ends(const std::filesystem::path& path, u64 bytes_from_each_end) {
  const Descriptor file = open_input(path);
  const u64 size = stamp_of(file, path).value_or(FileStamp{}).size;
  const u64 head = std::min(size, bytes_from_each_end);
  const u64 tail = std::min(size - head, bytes_from_each_end);
  std::string ends(head + tail, '\0');
  read_at(file.get(), 0, std::span(ends).first(head), path);
  read_at(file.get(), size - tail, std::span(ends).last(tail), path);
  return {std::move(ends), size};
}

std::optional<FileStamp> FileStamp::of(const std::filesystem::path& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 ? stamp_from(status) : std::nullopt;
}

InputFile::InputFile(const std::filesystem::path& path, const std::string& name, const Paging& paging) {
  const Descriptor file = open_input(path);
  stamp_ = stamp_of(file, name);
  const bool is_large = stamp_ && stamp_->size >= mapped_from && ::lseek(file.get(), 0, SEEK_CUR) == 0;
  const u64 size = is_large ? stamp_->size : 0;
  const bool maps_file = mapping_is_allowed || paging.kind == Paging::Kind::file;
  if (is_large && maps_file && map(file.get(), size, name)) return;

  if (!is_large) {
    owned_ = read_stream(file.get(), name);
  } else if (paging.kind == Paging::Kind::private_copy && !maps_file) {
    const ScratchFile copy(paging.folder);
    copy_large_file(file.get(), size, name, copy);
    if (!map(copy.descriptor(), size, name)) throw std::bad_alloc();
  } else {
    owned_ = read_large_file(file.get(), size, name);
  }
  if (stamp_ != stamp_of(file, name)) fail_as_changed(name);
}

bool InputFile::map(int descriptor, std::size_t size, const std::string& name) {
  void* begin = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (begin == MAP_FAILED) return false;
  const void* end = static_cast<char*>(begin) + size;
  mapped_size_ = size;
  mapping_.reset(begin, [size, end](void* mapped) {
    const std::scoped_lock lock(mappings().mutex);
    mappings().by_end.erase(end);
    ::munmap(mapped, size);
  });
  const std::scoped_lock lock(mappings().mutex);
  mappings().by_end.insert({end, {begin, name}});
  return true;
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
