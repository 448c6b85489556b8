#include "system/output_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>

#include "meshweld/io.hpp"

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

/// The number in a path such as /dev/fd/3.
std::optional<int> descriptor_number_in(const fs::path& path) {
  const std::string name = path.filename();
  int number = 0;
  const auto [end, problem] = std::from_chars(name.data(), name.data() + name.size(), number);
  if (problem != std::errc() || end != name.data() + name.size()) return std::nullopt;
  std::error_code error;
  const bool lists_descriptors =
      path.parent_path() == "/dev/fd" || fs::equivalent(path.parent_path(), "/proc/self/fd", error);
  return lists_descriptors ? std::optional(number) : std::nullopt;
}

/// Follows symbolic links, also to a file that does not exist yet. The link of a descriptor only describes its file.
fs::path follow_links(fs::path path) {
  constexpr int most_links = 40;  // As in Linux.
  std::error_code error;
  for (int hops = 0; hops < most_links && !descriptor_number_in(path); ++hops) {
    const fs::path next = fs::read_symlink(path, error);
    if (error) break;
    path = path.parent_path() / next;
  }
  return path;
}

/// What a call of the `getxattr` kind gives: `get(buffer, size)`. Empty if it fails.
template <class Get>
std::string attribute_bytes(const Get& get) {
  std::string bytes(std::max<ssize_t>(get(nullptr, 0), 0), '\0');
  if (!bytes.empty()) bytes.resize(std::max<ssize_t>(get(bytes.data(), bytes.size()), 0));
  return bytes;
}

/// The access control list is one of them. Those that vouch for the old content are left behind.
void copy_extended_attributes(const fs::path& from, int to) {
  const std::string names =
      attribute_bytes([&](char* buffer, std::size_t size) { return ::listxattr(from.c_str(), buffer, size); });
  ::fremovexattr(to, "system.posix_acl_access");  // The folder may have handed down one that the old file lacks.
  for (std::size_t at = 0; at < names.size(); at = names.find('\0', at) + 1) {
    const std::string name = names.c_str() + at;
    if (name == "security.ima" || name == "security.evm" || name == "security.capability") continue;
    const std::string value = attribute_bytes(
        [&](char* buffer, std::size_t size) { return ::getxattr(from.c_str(), name.c_str(), buffer, size); });
    ::fsetxattr(to, name.c_str(), value.data(), value.size(), 0);
  }
}

/// Any step may be refused, to a user who is not the owner or by a file system without them; the data matters more.
void copy_access(const fs::path& from, const struct stat& status, int to) {
  [[maybe_unused]] const bool owned =
      ::fchown(to, status.st_uid, status.st_gid) == 0 || ::fchown(to, static_cast<uid_t>(-1), status.st_gid) == 0;
  copy_extended_attributes(from, to);
  ::fchmod(to, status.st_mode & 0777);
}

}  // namespace

void remove_temporary_files() noexcept {
  for (auto& slot : named_temporaries) {
    if (const char* name = slot.load()) ::unlink(name);
  }
}

std::optional<int> descriptor_named_by(const fs::path& path) {
  if (path == "-" || path == "/dev/stdout") return STDOUT_FILENO;
  return descriptor_number_in(follow_links(path));
}

OutputFile::OutputFile(const fs::path& path) : name_(path == "-" ? "standard output" : path.string()) {
  struct stat earlier {};
  const std::optional<int> given = descriptor_named_by(path);
  const bool exists = !given && ::stat(path.c_str(), &earlier) == 0;
  if (!given && !exists && errno != ENOENT) fail_with_errno(name_, "cannot write");
  if (given || (exists && !S_ISREG(earlier.st_mode))) {
    file_ = given ? Descriptor::copy_of(*given) : Descriptor(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_.valid()) fail_with_errno(name_, "cannot write");
    return;
  }
  // A rename would replace a read-only file without complaint.
  if (exists && ::access(path.c_str(), W_OK) != 0) fail_with_errno(name_, "cannot write");
  target_ = follow_links(path);
  if (::access((target_.parent_path() / ".").c_str(), F_OK) != 0 && errno == ENOENT)
    throw Error(ErrorCode::io_failure, name_ + ": cannot write: its folder does not exist");
  open_temporary();
  if (exists) copy_access(target_, earlier, file_.get());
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
    if (written < 0 && !may_retry(file_.get(), POLLOUT)) fail_with_errno(name_, "cannot write");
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

void OutputFile::sync() {
  if (target_.empty() || !file_.valid()) return;
  synced_ = true;
  const bool cannot_sync = ::fsync(file_.get()) != 0;
  if (cannot_sync && errno != EINVAL) fail_with_errno(name_, "cannot write");  // Some file systems have no such call.
}

void OutputFile::commit() {
  close();
  if (temporary_.empty()) return;
  if (::rename(temporary_.c_str(), target_.c_str()) != 0) fail_with_errno(name_, "cannot replace");
  forget_temporary();
  if (!synced_) return;
  const Descriptor folder(::open((target_.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC));
  if (folder.valid()) ::fsync(folder.get());
}

}  // namespace meshweld
