#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "file/source.hpp"

namespace meshweld::io {

/// How many times its size a packed mesh usually has.
inline constexpr u64 usual_gzip_ratio = 4;

/// Replaces a source's bytes by their unpacked form, if they are gzip, and returns whether they were.
bool unpack_gzip(Source& source);

/// What gzip data unpacks to as far as its end tells, which can be too little. Nothing for other data.
std::optional<u64> gzip_unpacked_size(std::string_view ends, u64 size);

/// One gzip member, made of pieces that are packed independently and so can be packed in parallel.
class GzipStream {
 public:
  struct Piece {
    std::string packed;
    u64 checksum = 0;
    u64 size = 0;
  };

  static std::string header();
  static Piece pack(std::string_view bytes);
  /// Notes the next piece.
  void add(const Piece& piece);
  [[nodiscard]] std::string trailer() const;

 private:
  u64 checksum_ = 0;
  u64 size_ = 0;
};

}  // namespace meshweld::io
