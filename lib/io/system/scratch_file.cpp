#include "system/scratch_file.hpp"

#include <cstdlib>

namespace meshweld {

ScratchFile::ScratchFile(const std::filesystem::path& folder) : folder_(folder.string()) {
  constexpr mode_t only_the_owner = 0600;
#ifdef O_TMPFILE
  file_ = Descriptor(::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, only_the_owner));
  if (file_.valid()) return;
#endif
  // Network file systems need a name for a moment.
  std::string name = (folder / ".meshweld-XXXXXX").string();
  file_ = Descriptor(::mkostemp(name.data(), O_CLOEXEC));
  if (!file_.valid()) fail_with_errno(folder_, "cannot make a temporary file");
  ::unlink(name.c_str());
}

void ScratchFile::write(u64 offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) fail_with_errno(folder_, "cannot write a temporary file");
    bytes = bytes.subspan(written);
    offset += written;
  }
}

void ScratchFile::read(u64 offset, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = ::pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got == 0) errno = EIO;
    if (got <= 0) fail_with_errno(folder_, "cannot read a temporary file");
    bytes = bytes.subspan(got);
    offset += got;
  }
}

std::filesystem::path usual_scratch_folder() {
  const char* named = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): the library never sets a variable.
  return named != nullptr && *named != '\0' ? named : "/var/tmp";  // /tmp is often memory itself.
}

}  // namespace meshweld
