#pragma once

#include "formats/formats.hpp"

namespace meshweld::io {

/// A file that has been unpacked, decoded and recognised.
class Input {
 public:
  explicit Input(Source source);

  [[nodiscard]] Format format() const { return format_; }
  /// The usual extension of its content.
  [[nodiscard]] std::string extension() const;
  Source& source() { return source_; }
  Mesh read();

 private:
  [[nodiscard]] Format recognise(const std::string& extension);

  Source source_;
  Format format_ = Format::none;
};

/// The extension in lower case, without its dot and without a final ".gz".
std::string extension_of(const std::filesystem::path& path);

/// The native format that an extension stands for, or `none`.
Format format_named(std::string_view extension);
std::string extension_for(Format format);

}  // namespace meshweld::io
