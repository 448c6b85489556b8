#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "meshweld/execution.hpp"
#include "meshweld/journal.hpp"
#include "meshweld/mesh.hpp"

// Mesh files. Link `meshweld::io`. The path "-" is standard input or output.
namespace meshweld {

struct ReadOptions {
  unsigned threads = 0;                   ///< As in `Execution`.
  bool allow_outside_references = false;  ///< Read materials, buffers and textures outside the file's folder too.
  WarningHandler on_warning{};
  ProgressHandler on_progress{};
};

/// Reads a file as one mesh, going by its content first and its extension second. Gzip is unpacked. A scene, such as a
/// glTF's, is flattened: `Document` keeps it whole.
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
  Precision precision =
      Precision::keep;  ///< Of the positions. In PLY, `float32` also gives byte colours and float UVs.
  /// Corner attributes, or "all", for which a format with only per-vertex data must not split vertices.
  std::vector<std::string> ignore{};
  unsigned threads = 0;
  WarningHandler on_warning{};
  /// In another folder, put copies of materials and textures beside the file, or into a GLB, instead of naming them
  /// where they are.
  bool copy_references = true;
  ProgressHandler on_progress{};  ///< Cancelling leaves an earlier file as it was.
};

/// What a file holds, which splitting vertices or cutting polygons into triangles can make more than the mesh had.
/// It unpacks as `[vertices, faces]`.
struct WriteReport {
  std::uint64_t vertices = 0;
  std::uint64_t faces = 0;
  Losses losses{};  ///< What the file lacks of the mesh, and of the file that the mesh was read from.

  template <std::size_t place>
  [[nodiscard]] std::uint64_t get() const {
    return place == 0 ? vertices : faces;
  }
};

/// Writes a mesh, which it fits to the format in place: move it in to spare a copy. The file appears whole or not at
/// all, and an earlier one keeps its permissions. To replace an input, prefer `Document` or `weld_file`: they know
/// which file that is, sync first, and notice if it has changed.
MESHWELD_API WriteReport write_mesh(Mesh mesh, const std::filesystem::path& path, const WriteOptions& options = {});

/// Lets the whole process map large inputs instead of reading them, which is faster and takes less memory. A mapped
/// file that another program shortens raises SIGBUS, so allow it only if you handle that signal, or if no input can
/// change.
MESHWELD_API void allow_mapped_inputs(bool allowed) noexcept;

/// For the handler of such a SIGBUS: the name of the input that is mapped at an address, or nothing.
MESHWELD_API std::string mapped_input_at(const void* address);

/// Removes the temporary files of the writes in progress. Safe in a signal handler that then ends the process.
MESHWELD_API void remove_temporary_files() noexcept;

}  // namespace meshweld

template <>
struct std::tuple_size<meshweld::WriteReport> : std::integral_constant<std::size_t, 2> {};

template <std::size_t place>
struct std::tuple_element<place, meshweld::WriteReport> {
  using type = std::uint64_t;
};
