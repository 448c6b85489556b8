#pragma once

#include "file/references.hpp"
#include "file/target.hpp"
#include "formats/gltf/complaints.hpp"
#include "formats/gltf/container.hpp"
#include "formats/gltf/json.hpp"

namespace meshweld::io {

struct GltfBuffer {
  std::string bytes;
  bool present = true;           ///< A stand-in for compressed data has no bytes.
  bool in_uri = false;           ///< It came as a data URI, and goes back as one.
  std::filesystem::path file{};  ///< Where it came from, if from a file of its own.
};

/// The JSON tree of a glTF file, and its buffers.
struct GltfDocument {  // NOLINT(bugprone-exception-escape): a false alarm about the JSON library's move.
  Json json;
  std::vector<GltfBuffer> buffers{};
  const Source* source = nullptr;  ///< Null for a new document.
  GlbAdditions additions{};
  u64 stored_bytes = 0;  ///< Of the file, the distinct files of its buffers, and what has been added. Limits go by it.

  JsonIndent indent = "  ";  ///< Of a .gltf.

  static GltfDocument read(const Source& source);
  void write(bool binary, Target& target);

  [[nodiscard]] References references() const { return source->references(); }

  /// The widest number that its buffers may hold, in bytes. Only metadata has 64 bits.
  [[nodiscard]] u64 alignment() const;

  /// The files that its buffers, images and extensions name.
  [[nodiscard]] std::vector<std::filesystem::path> named_files() const;

  /// A whole number, 0 or more, or `otherwise` if the key is absent. `where` names the object in messages.
  [[nodiscard]] u64 number(const Json& object, const char* key, const std::string& where,
                           std::optional<u64> otherwise = {}) const;
  /// The number that `index` spells, which has to be that of an entry of a top-level list.
  [[nodiscard]] u64 index_in(const char* list, const Json& index) const;
  /// The entry of a top-level list that `index` names.
  [[nodiscard]] const Json& entry(const char* list, const Json& index) const;
  [[nodiscard]] std::string_view view_bytes(const Json& index) const;

  /// Those that an object with "buffer", "byteOffset" and "byteLength" stands for.
  [[nodiscard]] std::string_view bytes_named_by(const Json& view, const std::string& where) const;

  /// Takes a name out of "extensionsUsed" and "extensionsRequired".
  void unlist_extension(const char* name);
  /// Appends an entry to a top-level list, and returns its number.
  u64 add(const char* list, Json item);
  /// Appends bytes to a buffer, and returns a buffer view for them.
  Json add_view(u64 buffer, std::string_view bytes);

  /// Runs `work`, and turns the JSON library's complaints about a wrong type or a missing key into ours.
  template <class Work>
  auto guarded(const Work& work) const {
    try {
      return work();
    } catch (const Json::exception& error) {
      source->fail(message("the glTF is malformed: {}", explain(json, error)));
    }
  }
};

/// A file can name the same bytes many times. This counts what they would take in memory, before it is allocated.
class MemoryBudget {
 public:
  explicit MemoryBudget(const GltfDocument& document);

  /// Takes the bytes if they are within the limit.
  [[nodiscard]] bool try_take(double bytes);
  /// The same, but it refuses the file if they are not. `what` is the subject of the message.
  void take(double bytes, const char* what);

 private:
  const GltfDocument& document_;
  double bytes_left_;
};

}  // namespace meshweld::io
