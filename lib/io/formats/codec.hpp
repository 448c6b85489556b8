// The table of formats. Adding one is a folder that defines a `Codec`, and its row in codec.cpp.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "file/target.hpp"
#include "formats/mesh_rows.hpp"
#include "formats/stretches.hpp"

namespace meshweld::io {

class Contents;
class Input;
struct Codec;

/// What is known of a file while its format is being recognised.
struct Clues {
  std::string_view bytes;
  const std::string& extension;
  const Codec* named;  ///< The format that the extension stands for, or null.

  /// The first few thousand bytes, without the space before them.
  [[nodiscard]] std::string_view opening() const;
};

/// A format. Any function may be null.
struct Codec {
  FormatTraits traits;
  bool round_trips = true;  ///< Whether a file can be written back whole.

  /// Whether the file is of this format, going by its bytes as they are.
  bool (*claims_bytes)(const Clues& clues) = nullptr;
  /// The same for a file that no format has claimed so, after its text has been decoded.
  bool (*claims_text)(const Clues& clues) = nullptr;

  /// A format that holds one mesh has `read`. One that holds a scene has `open` instead.
  Mesh (*read)(Source& source, Origin& origin) = nullptr;
  std::unique_ptr<Contents> (*open)(std::shared_ptr<Input> input) = nullptr;

  /// Writes a new file from a checked mesh, which it may fit to the format in place.
  void (*write)(Mesh& mesh, Target& target) = nullptr;
  /// What that does to bare faces and positions besides cutting polygons, if anything. Both the writer and the survey
  /// of a job call it. Returns whether it has renumbered the vertices.
  bool (*fit)(Mesh& mesh, const WriteOptions& options) = nullptr;
  /// A format that stores several meshes, each with its own vertices, gives for each part the number of its mesh.
  std::vector<u32> (*number_meshes)(const Mesh& mesh) = nullptr;

  /// A format whose buffers several files may use gives the resolved paths of all that one names, up to any damage.
  std::set<std::filesystem::path> (*files_used)(Source& source) = nullptr;

  /// A format that works in blocks can cut a file into stretches, and has a writer of rows.
  std::unique_ptr<Stretches> (*cut)(Source& source, const Cutting& cutting) = nullptr;
  void (*write_rows)(MeshRows& rows, Target& target) = nullptr;
  /// About how many bytes a plain weld of a file takes, from its first bytes and its size. If null, twice its size.
  u64 (*memory_to_weld)(std::string_view start, u64 size) = nullptr;
};

/// In the order in which they may claim a file.
std::span<const Codec* const> codecs();

/// Null for an extension, in lower case, that is no format's.
const Codec* codec_named(std::string_view extension);

/// The extensions of the formats that pass a test, as in "obj, ply".
std::string list_formats(bool (*test)(const Codec& codec));

/// The extension in lower case, without its dot and without a final ".gz".
std::string extension_of(const std::filesystem::path& path);

/// The end of a message about an unknown format.
std::string describe_readable_formats();

}  // namespace meshweld::io
