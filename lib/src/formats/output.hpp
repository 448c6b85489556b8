#pragma once

#include "formats/formats.hpp"

namespace meshweld::io {

struct OutputFormat {
  Format format = Format::none;  ///< `none` for a pipe or a device with no format named.
  std::string extension;
  bool gzip = false;
};

/// What `options.format` or the path asks for. Throws `unsupported` for a format that cannot be written.
OutputFormat output_format(const std::filesystem::path& path, const WriteOptions& options);

/// A mesh file that is being written, with the files that go beside it.
class Output {
 public:
  /// Opens the file now, so that a bad path is found before any work is done.
  Output(const std::filesystem::path& path, WriteOptions options);
  /// Hands the bytes to a function instead.
  Output(std::function<void(std::string_view)> destination, WriteOptions options);

  /// The format that will be written for an input of this one.
  [[nodiscard]] Format format_for(Format input) const;
  WriteReport write(Mesh mesh);
  /// Lets `write` fill the file.
  void write_with(Callback<Target&> write);

  /// Whether the format put the vertices in an order of its own.
  [[nodiscard]] bool renumbered() const { return renumbered_; }

  /// Whether a warning said that something could not be kept.
  [[nodiscard]] bool lossy() const { return lossy_; }

  /// For further files that are to appear together with this one.
  Outputs& files() { return files_; }
  void commit() { files_.commit(); }

 private:
  WriteOptions options_;
  OutputFormat format_;
  std::string name_ = "output";
  std::filesystem::path folder_;
  std::string stem_;
  bool renumbered_ = false;
  bool lossy_ = false;
  Outputs files_;
  std::function<void(std::string_view)> destination_;
};

}  // namespace meshweld::io
