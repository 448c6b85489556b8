#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "file/gzip.hpp"
#include "platform/parallel.hpp"

namespace meshweld::io {

/// A growing run of bytes that is written through a raw pointer.
class Bytes {
 public:
  /// Makes room for `count` more bytes and returns where they go. Finish with `end_at`.
  char* room(std::size_t count) {
    if (size_ + count > data_.size()) data_.resize(2 * size_ + count);
    return data_.data() + size_;
  }
  void end_at(const char* end) { size_ = end - data_.data(); }
  void append(std::string_view text) { end_at(std::copy(text.begin(), text.end(), room(text.size()))); }
  void clear() { size_ = 0; }
  [[nodiscard]] std::string_view view() const { return {data_.data(), size_}; }

 private:
  Array<char> data_;
  std::size_t size_ = 0;
};

/// Where a writer's bytes go: buffered, made in parallel, and packed if asked.
class Sink {
 public:
  Sink(std::function<void(std::string_view)> destination, bool gzip);

  void write(std::string_view bytes);
  /// Writes what `make(k, bytes)` appends, for each k in order.
  void write_pieces(u64 count, Callback<u64, Bytes&> make);

  /// The same for blocks of rows: `make(begin, end, bytes)`.
  template <class Make>
  void write_rows(u64 rows, const Make& make) {
    write_pieces(divide_up(rows, piece_rows),
                 [&](u64 k, Bytes& out) { make(k * piece_rows, std::min(rows, (k + 1) * piece_rows), out); });
  }

  /// Hands on what has been buffered.
  void flush();
  void finish();

  [[nodiscard]] bool packs() const { return gzip_.has_value(); }

  static constexpr u64 piece_rows = u64{1} << 14;

 private:
  void send(std::string_view bytes);
  void send(const GzipStream::Piece& piece);

  std::function<void(std::string_view)> destination_;
  std::optional<GzipStream> gzip_;
  Bytes pending_;
};

}  // namespace meshweld::io
