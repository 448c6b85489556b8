#include "platform/file/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <cerrno>

namespace meshweld {
namespace {

namespace fs = std::filesystem;

std::array<std::atomic<const char*>, 1024> named_temporaries{};

void swap_registered(const char* from, const char* to) {
  for (auto& slot : named_temporaries) {
    const char* expected = from;
    if (slot.compare_exchange_strong(expected, to)) return;
  }
}

/// Follows symbolic links, also to a file that does not exist yet.
fs::path follow_links(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40; ++hops) {
    const fs::path next = fs::read_symlink(path, error);
    if (error) break;
    path = path.parent_path() / next;
  }
  return path;
}

}  // namespace

void remove_temporary_files() noexcept {
  for (auto& slot : named_temporaries) {
    if (const char* name = slot.load()) ::unlink(name);
  }
}

OutputFile::OutputFile(const fs::path& path) : name_(path == "-" ? "standard output" : path.string()) {
  struct stat earlier {};
  const bool standard = path == "-" || path == "/dev/stdout";
  const bool exists = !standard && ::stat(path.c_str(), &earlier) == 0;
  if (!standard && !exists && errno != ENOENT) fail_with_errno(name_, "cannot write");
  if (standard || (exists && !S_ISREG(earlier.st_mode))) {
    file_ = Descriptor(standard ? ::dup(STDOUT_FILENO) : ::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_.valid()) fail_with_errno(name_, "cannot write");
    return;
  }
  // A rename would replace a read-only file without complaint.
  if (exists && ::access(path.c_str(), W_OK) != 0) fail_with_errno(name_, "cannot write");
  target_ = follow_links(path);
  if (::access((target_.parent_path() / ".").c_str(), F_OK) != 0 && errno == ENOENT)
    throw Error(ErrorCode::io_failure, name_ + ": cannot write: its folder does not exist");
  open_temporary();
  if (exists) {
    // Either may be refused, to a user who is not the owner or by a file system without them; the data matters more.
    [[maybe_unused]] const bool kept = ::fchown(file_.get(), earlier.st_uid, earlier.st_gid) == 0 ||
                                       ::fchown(file_.get(), static_cast<uid_t>(-1), earlier.st_gid) == 0;
    ::fchmod(file_.get(), earlier.st_mode & 0777);
  }
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
  forget_temporary();
}

void OutputFile::forget_temporary() {
  if (!temporary_.empty()) swap_registered(temporary_.c_str(), nullptr);
  temporary_.clear();
}

template <class Create>
bool OutputFile::name_temporary(const Create& create) {
  static std::atomic<unsigned> serial = 0;
  for (;;) {
    temporary_ = target_.parent_path() / (".meshweld-" + std::to_string(::getpid()) + "-" + std::to_string(serial++));
    swap_registered(nullptr, temporary_.c_str());
    if (create(temporary_.c_str())) return true;
    forget_temporary();
    if (errno != EEXIST) return false;
  }
}

void OutputFile::open_temporary() {
#ifdef O_TMPFILE
  if (::access("/proc/self/fd", X_OK) == 0) {
    file_ = Descriptor(::open((target_.parent_path() / ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
    if (file_.valid()) return;
  }
#endif
  const auto create = [&](const char* name) {
    file_ = Descriptor(::open(name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666));
    return file_.valid();
  };
  if (!name_temporary(create)) fail_with_errno(name_, "cannot write");
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_with_errno(name_, "cannot write");
    if (written > 0) bytes.remove_prefix(written);
  }
}

void OutputFile::close() {
  if (!file_.valid()) return;
  if (!target_.empty() && temporary_.empty()) {
    const std::string self = "/proc/self/fd/" + std::to_string(file_.get());
    const auto link = [&](const char* name) {
      return ::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    };
    if (!name_temporary(link)) fail_with_errno(name_, "cannot write");
  }
  if (::close(file_.release()) != 0 && errno != EINTR) fail_with_errno(name_, "cannot write");
}

void OutputFile::commit() {
  close();
  if (temporary_.empty()) return;
  if (::rename(temporary_.c_str(), target_.c_str()) != 0) fail_with_errno(name_, "cannot replace");
  forget_temporary();
}

}  // namespace meshweld
