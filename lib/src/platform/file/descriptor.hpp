#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <utility>

#include "meshweld/error.hpp"

namespace meshweld {

/// Owns a file descriptor, or none if it is negative.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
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
  int number_;
};

/// Throws `io_failure` with the system's words for `errno`.
[[noreturn]] inline void fail_with_errno(const std::string& name, const char* action) {
  const int number = errno;
  throw Error(ErrorCode::io_failure, name + ": " + action + ": " + std::generic_category().message(number));
}

}  // namespace meshweld
