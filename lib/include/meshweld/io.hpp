#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "meshweld/mesh.hpp"

// Mesh files. Link `meshweld::io`. The path "-" is standard input or output.
namespace meshweld {

/// Hears of anything that is odd or that cannot be kept. Called on the caller's thread; the text names the file.
using WarningHandler = std::function<void(const std::string&)>;

struct ReadOptions {
  unsigned threads = 0;                   ///< As in `Execution`.
  bool allow_outside_references = false;  ///< Read materials, buffers and textures outside the file's folder too.
  WarningHandler on_warning{};
};

/// Reads a mesh, going by the file's content first and its extension second. Gzip is unpacked.
/// Throws `bad_file` with the file, the line or byte, and the cause.
MESHWELD_API Mesh read_mesh(const std::filesystem::path& path, const ReadOptions& options = {});

enum class Encoding {
  keep,  ///< The input's, if the format stays the same; otherwise binary where the format has it.
  ascii,
  binary,
};

enum class Precision { keep, float32, float64 };

struct WriteOptions {
  std::string format{};  ///< An extension such as "ply" or "obj.gz". If empty, the path's, and for "-" the input's.
  Encoding encoding = Encoding::keep;
  Precision precision = Precision::keep;  ///< Of the positions.
  /// Corner attributes, or "all", for which a format with only per-vertex data must not split vertices.
  std::vector<std::string> ignore{};
  unsigned threads = 0;
  WarningHandler on_warning{};
  /// In another folder, put copies of materials and textures beside the file instead of naming them where they are.
  bool copy_references = false;
};

/// What a file holds, which splitting vertices or cutting polygons into triangles can make more than the mesh had.
struct WriteReport {
  std::uint64_t vertices = 0;
  std::uint64_t faces = 0;
};

/// Writes a mesh, which it fits to the format in place: move it in to spare a copy. The file appears whole or not at
/// all, and an earlier one keeps its permissions.
MESHWELD_API WriteReport write_mesh(Mesh mesh, const std::filesystem::path& path, const WriteOptions& options = {});

}  // namespace meshweld
