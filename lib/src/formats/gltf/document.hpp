#pragma once

#include <nlohmann/json.hpp>

#include "formats/file/references.hpp"
#include "formats/target.hpp"

namespace meshweld::io {

/// Keeps the order of keys, so that a file that is written back reads as it did.
using Json = nlohmann::ordered_json;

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

  static GltfDocument read(const Source& source);
  void write(bool binary, Target& target);

  [[nodiscard]] References references() const { return source->references(); }

  /// A whole number, 0 or more, or `otherwise` if the key is absent. `where` names the object in messages.
  [[nodiscard]] u64 number(const Json& object, const char* key, const std::string& where,
                           std::optional<u64> otherwise = {}) const;
  /// The entry of a top-level list that `index` names.
  [[nodiscard]] const Json& entry(const char* list, const Json& index) const;
  [[nodiscard]] std::string_view view_bytes(const Json& index) const;

  /// Appends bytes to a buffer, and returns a buffer view for them.
  Json add_view(u64 buffer, std::string_view bytes);

  /// Runs `work`, and turns the JSON library's complaints about a wrong type or a missing key into ours.
  template <class Work>
  auto guarded(const Work& work) const {
    try {
      return work();
    } catch (const Json::exception& error) {
      const std::string_view text = error.what();
      source->fail("the glTF is malformed: " + std::string(text.substr(text.find(']') + 2)));
    }
  }
};

/// The default scene as one mesh. It adds to `left_out` what that cannot hold.
Mesh flatten(const GltfDocument& document, Origin& origin, std::vector<std::string>& left_out);

/// All of a .gltf, or the first chunk of a GLB.
std::string_view json_text_of(const Source& source);

/// The list under a key, or an empty one.
const Json& list_in(const Json& object, const char* key);

}  // namespace meshweld::io
