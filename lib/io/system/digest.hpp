#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "platform/portable.hpp"

namespace meshweld {

/// A 128-bit XXH3 hash. It tells contents apart that differ by accident, not by design.
struct Digest {
  u64 high = 0, low = 0;

  /// Modulo 2^128.
  Digest& operator+=(const Digest& other) {
    low += other.low;
    high += other.high + (low < other.low ? 1 : 0);
    return *this;
  }
  bool operator==(const Digest&) const = default;
  /// 32 hexadecimal digits.
  [[nodiscard]] std::string text() const;
};

Digest digest_of(std::string_view bytes);

/// The same for bytes that come in pieces.
class DigestStream {
 public:
  DigestStream();
  void add(std::string_view bytes);
  [[nodiscard]] Digest finish() const;

 private:
  std::shared_ptr<void> state_;
};

}  // namespace meshweld
