#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <string_view>

#include "base/message.hpp"
#include "file/notes.hpp"
#include "file/references.hpp"
#include "meshweld/io.hpp"
#include "platform/portable.hpp"

namespace meshweld::io {

static_assert(std::endian::native == std::endian::little, "the binary formats assume a little-endian host");

/// The bytes of an input, and the way to complain about a place in them.
class Source {
 public:
  /// Without `notes` it keeps its own, for the options' handler.
  Source(const std::filesystem::path& path, const ReadOptions& options, std::shared_ptr<Notes> notes = nullptr,
         const Paging& paging = {});

  /// Borrows bytes that are in memory already.
  Source(std::string name, std::string_view bytes, const ReadOptions& options = {});

  Source(Source&&) = default;
  Source& operator=(Source&&) = default;
  ~Source() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] bool allows_outside_references() const { return allow_outside_references_; }
  [[nodiscard]] References references() const { return {folder_, allow_outside_references_, named_folders}; }
  [[nodiscard]] const std::shared_ptr<Notes>& notes() const { return notes_; }
  [[nodiscard]] std::string_view bytes() const { return bytes_; }

  /// Goes on with other bytes, such as the unpacked ones.
  void replace(Array<char> bytes);
  /// Goes on with a part of the bytes.
  void narrow(std::string_view part) { bytes_ = part; }
  /// Counts bytes as read, and lets the system take back the memory behind them. They stay readable.
  void release(u64 begin, u64 end) const;

  [[noreturn]] void fail(const std::string& cause, ErrorCode code = ErrorCode::bad_file) const;
  [[noreturn]] void fail_at_line(u64 offset, const std::string& cause) const;
  [[noreturn]] void fail_at_byte(u64 offset, const std::string& cause) const;

  /// For what is odd, but is kept or can be done without.
  void warn(const std::string& text) const { notes_->warn(name_, text); }
  /// For anything in the file that the result will lack. It is a warning too, and the file is never replaced in place.
  void lose(const std::string& what) const { notes_->lose(name_, what); }
  /// Refuses more than `max_vertices` of something.
  void check_count(u64 count, const char* what) const;

  /// The folders that the user has named, resolved. It may refer to any file in them.
  std::set<std::filesystem::path> named_folders{};
  /// How much text one task parses. No result depends on it.
  u64 chunk_size;
  /// If set, it hears how many bytes have been unpacked so far, and may throw.
  std::function<void(u64)> on_unpacking{};

 private:
  std::string name_;
  std::filesystem::path folder_;
  bool allow_outside_references_;
  std::shared_ptr<Notes> notes_;
  InputFile file_;
  std::string_view bytes_;
};

}  // namespace meshweld::io
