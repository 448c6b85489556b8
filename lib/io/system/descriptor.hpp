#pragma once

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "meshweld/error.hpp"

namespace meshweld {

/// Owns a file descriptor, or none if it is negative. In a program that runs with standard error closed, the system
/// hands out its number again, and messages would go into the file. So a descriptor never keeps the number of a
/// standard stream.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {
    if (number < 0 || number > STDERR_FILENO) return;
    number_ = duplicate(number);
    ::close(number);
  }
  static Descriptor copy_of(int stream) { return Descriptor(duplicate(stream)); }

  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) ::close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  [[nodiscard]] bool valid() const { return number_ >= 0; }
  int release() { return std::exchange(number_, -1); }

 private:
  static int duplicate(int number) { return ::fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1); }

  int number_;
};

/// After a read or a write has failed: whether to try again. It waits for a descriptor that does not block.
/// `events` is `POLLIN` or `POLLOUT`.
inline bool may_retry(int descriptor, short events) {
  if (errno != EAGAIN) return errno == EINTR;
  pollfd waited{descriptor, events, 0};
  return ::poll(&waited, 1, -1) >= 0 || errno == EINTR;
}

/// Throws `io_failure` with the system's words for `errno`.
[[noreturn]] inline void fail_with_errno(const std::string& name, const char* action) {
  const int number = errno;
  throw Error(ErrorCode::io_failure, name + ": " + action + ": " + std::generic_category().message(number));
}

}  // namespace meshweld
