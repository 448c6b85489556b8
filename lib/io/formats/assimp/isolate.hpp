// Assimp runs in a child process, so that a crash, a hang or a hunger for memory is only an error for one file.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/message.hpp"
#include "file/source.hpp"
#include "formats/assimp/assimp.hpp"
#include "formats/snapshot.hpp"
#include "mesh/validate.hpp"
#include "system/child_process.hpp"

namespace meshweld::io {

// How values travel from the process that runs Assimp to ours. Both are the same program, so numbers go as they lie in
// memory.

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
  WireReader(std::string name, Array<char> bytes) : name_(std::move(name)), bytes_(std::move(bytes)) {}

  void require(bool holds) const {
    if (!holds) fail(ErrorCode::bad_file, "{}: Assimp made damaged data of it", name_);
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
  Array<char> bytes_;
  u64 at_ = 0;
};

/// What a file of this size may cost.
ChildLimits scene_limits(u64 file_size);

struct SceneJob {
  const Source& source;
  std::string extension;  ///< The format that the source is read as.
  const char* verb;       ///< "read" or "write", for messages.
  Notes& notes;           ///< Gets what Assimp complains of, as losses.
};

/// In a child process, imports the source with no step that joins, sorts or cuts, and calls `use` with the scene.
/// Returns what that wrote. Other files that Assimp asks for are held to the rule for references.
WireReader with_imported_scene(const SceneJob& job, Callback<const Assimp&, const aiScene&, WireWriter&> use);

}  // namespace meshweld::io
