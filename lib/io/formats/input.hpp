#pragma once

#include "formats/contents.hpp"

namespace meshweld::io {

/// A file that has been unpacked, decoded and recognised.
class Input {
 public:
  explicit Input(Source source);

  [[nodiscard]] const Codec& codec() const { return *codec_; }
  /// The usual extension of its content.
  [[nodiscard]] std::string format() const;
  [[nodiscard]] bool was_packed() const { return was_packed_; }
  Source& source() { return source_; }

  /// What every mesh of the file starts from.
  [[nodiscard]] Origin new_origin() const;

  /// For a format that holds one mesh.
  Mesh read();

 private:
  Source source_;
  bool was_packed_;
  const Codec* codec_;
};

/// Whether the contents will be asked if they differ from their file, which they then have to keep.
enum class KeepInput { no, yes };

std::unique_ptr<Contents> open_contents(std::shared_ptr<Input> input, KeepInput keep = KeepInput::no);

/// The whole of a file as one mesh.
Mesh read_whole(Source source);

}  // namespace meshweld::io
