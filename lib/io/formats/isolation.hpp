// Other projects' parsers may crash, hang or fill the memory on a bad file, so they run in a child process.
#pragma once

#include <cstring>
#include <string>
#include <type_traits>

#include "base/message.hpp"
#include "file/source.hpp"
#include "formats/snapshot.hpp"
#include "mesh/validate.hpp"
#include "system/child_process.hpp"

namespace meshweld::io {

class WireWriter {
 public:
  explicit WireWriter(ChildReply& reply) : reply_(reply) {}

  template <class T>
  void put(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    reply_.write({reinterpret_cast<const char*>(&value), sizeof value});
  }

  void put_bytes(std::string_view bytes) {
    put<u64>(bytes.size());
    reply_.write(bytes);
  }

 private:
  ChildReply& reply_;
};

/// Takes nothing on trust: the writer shared its memory with a parser that may have overrun it.
class WireReader {
 public:
  /// `name` is the file that errors are blamed on.
  WireReader(std::string name, const char* library, Array<char> bytes)
      : name_(std::move(name)), library_(library), bytes_(std::move(bytes)) {}

  void require(bool holds) const {
    if (!holds) fail(ErrorCode::bad_file, "{}: {} made damaged data of it", name_, library_);
  }

  /// For numbers, and structs of them.
  template <class T>
  T get() {
    T value{};
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  /// A count of things that follow, each of which takes at least `least_size` bytes.
  u64 get_count(u64 least_size) {
    const auto count = get<u64>();
    require(count <= (bytes_.size() - at_) / least_size);
    return count;
  }

  /// They last as long as the reader.
  std::string_view get_bytes() { return take(get<u64>()); }

  /// From the bytes of `encode_mesh`, and checked.
  Mesh get_mesh() {
    const std::string_view bytes = get_bytes();
    Mesh mesh;
    try {
      mesh = decode_mesh(bytes);
      check_mesh(mesh);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::cancelled) throw;
      require(false);
    }
    return mesh;
  }

 private:
  std::string_view take(u64 size) {
    require(size <= bytes_.size() - at_);
    at_ += size;
    return {bytes_.data() + at_ - size, size};
  }

  std::string name_;
  const char* library_;
  Array<char> bytes_;
  u64 at_ = 0;
};

/// What a file of this size may cost.
ChildLimits limits_for_file(u64 file_size);

/// Runs `work` as `run_in_child` does, within the limits for `size`, and returns what it wrote. `library` and `verb`,
/// such as "Draco" and "read", are for messages.
WireReader run_isolated(const Source& source, u64 size, const char* library, const char* verb,
                        Callback<WireWriter&> work);

}  // namespace meshweld::io
