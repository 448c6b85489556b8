#pragma once

#include "formats/contents.hpp"

namespace meshweld::io {

struct OutputFormat {
  const Codec* codec = nullptr;  ///< Null for a pipe or a device with no format named.
  bool gzip = false;
};

/// Whether the path stands for a pipe or a device.
bool is_stream(const std::filesystem::path& path);

/// What `format` or else the path asks for. Throws `unsupported` for a format that cannot be written.
OutputFormat output_format(const std::filesystem::path& path, const std::string& format);

/// A mesh file that is being written, with the files that go beside it. Of the options' handlers it calls none.
class Output {
 public:
  /// Opens the file now, so that a bad path is found before any work is done.
  Output(const std::filesystem::path& path, WriteOptions options, Notes& notes);

  /// Hands the bytes to a function instead.
  Output(std::function<void(std::string_view)> destination, WriteOptions options, Notes& notes,
         std::string name = "output");

  /// The format that will be written for an input of this one.
  [[nodiscard]] const Codec& codec_for(const std::string& input_format) const;

  /// That may use the contents up. The report lists all the losses in the notes.
  WriteReport write(Contents& contents);
  /// Runs a writer, and reports what it could not hold.
  void write_with(Callback<Target&> writer);

  /// Whether the format put the vertices in an order of its own.
  [[nodiscard]] bool renumbered() const { return renumbered_; }

  /// What has been written, with the files beside it.
  [[nodiscard]] u64 bytes() const { return bytes_ + files_.companion_bytes(); }

  /// A further file that is to appear together with this one.
  OutputFile& add_file(const std::filesystem::path& path);
  Outputs& files() { return files_; }
  OutputFile& main_file() { return files_.main_file(); }

  /// Refuses to replace an input, which may be the only copy, if anything has been lost.
  void commit();

 private:
  WriteOptions options_;
  Notes& notes_;
  OutputFormat format_;
  std::string name_;
  std::filesystem::path folder_;
  std::string stem_;
  bool renumbered_ = false;
  u64 bytes_ = 0;
  Outputs files_;
  std::function<void(std::string_view)> destination_;
};

}  // namespace meshweld::io
