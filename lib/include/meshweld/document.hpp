#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "meshweld/bounds.hpp"
#include "meshweld/io.hpp"
#include "meshweld/weld_mesh.hpp"

// Files that are edited and saved with nothing lost. Link `meshweld::io`.
namespace meshweld {

namespace io {
class Contents;
}

template <class T>
struct BeforeAndAfter {
  T before{};
  T after{};
};

/// What a weld did to all the meshes of a document together.
struct DocumentReport {
  BeforeAndAfter<std::uint64_t> vertices{};
  BeforeAndAfter<std::uint64_t> faces{};
  /// Counts are summed, and the move and the tolerance are the largest. In `remap` the meshes follow one another.
  MeshWeldReport weld{};
  bool tolerances_differ = false;  ///< A percentage or `automatic` gave the meshes different distances.
  Bounds bounds{};  ///< Where the scene shows them. For a scene, only `min`, `max` and `count` cover them all.
};

/// An opened file: its meshes, which can be edited in place, and all else that its format has to give back, such as a
/// glTF's nodes, skins and animation. One thread at a time may use it.
class MESHWELD_API Document {
 public:
  /// Throws as `read_mesh` does. The document keeps `on_warning` for what it finds later.
  static Document open(const std::filesystem::path& path, const ReadOptions& options = {});

  /// The same from a copy of `bytes`. `name` stands in messages, and its extension settles a format that the content
  /// leaves open. Such a document reads no other file.
  static Document from_bytes(std::string_view bytes, const std::string& name = "memory",
                             const ReadOptions& options = {});

  explicit Document(Mesh mesh);
  Document(Document&& other) noexcept;
  Document& operator=(Document&& other) noexcept;
  ~Document();

  /// The usual extension of its content, such as "glb". Empty for a mesh that came from no file.
  [[nodiscard]] std::string format() const;

  /// One mesh for most formats. A scene has one for each stored piece of geometry, in that piece's own coordinates and
  /// conventions. They stay where they are for as long as the document lives. Compressed geometry is decoded.
  std::span<Mesh> meshes();

  /// `weld_mesh` on each of the meshes, and on those of one glTF mesh together. Distances are those of the scene. An
  /// attribute's name is unknown only if none of them has it.
  DocumentReport weld(const MeshWeldOptions& options = {});

  /// All that the document shows as one mesh, as `read_mesh` gives it. The second form spares a copy.
  [[nodiscard]] Mesh flatten() &;
  [[nodiscard]] Mesh flatten() &&;

  /// Writes as `write_mesh` does. In its own format it keeps everything, but for the losses in the report; for another,
  /// a scene is flattened. It refuses to overwrite its own file if that has changed since it was opened.
  /// The second form spares a copy.
  WriteReport save(const std::filesystem::path& path, const WriteOptions& options = {}) const&;
  WriteReport save(const std::filesystem::path& path, const WriteOptions& options = {}) &&;

  /// The same into memory, with buffers embedded and no other file. `report` may be null.
  [[nodiscard]] std::string to_bytes(const WriteOptions& options = {}, WriteReport* report = nullptr) const;

  /// What of the file the document does not hold.
  [[nodiscard]] const Losses& losses() const;

 private:
  explicit Document(std::unique_ptr<io::Contents> contents);
  [[nodiscard]] io::Contents& contents() const;

  std::unique_ptr<io::Contents> contents_;
};

}  // namespace meshweld
