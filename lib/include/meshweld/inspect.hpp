#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "meshweld/bounds.hpp"
#include "meshweld/diagnosis.hpp"
#include "meshweld/io.hpp"
#include "meshweld/journal.hpp"
#include "meshweld/mesh.hpp"
#include "meshweld/preview.hpp"

// What a mesh holds, and what a weld could do for it. Link `meshweld::io`.
namespace meshweld {

struct MeshInfo {
  struct Attribute {
    std::string name;
    std::string on;  ///< "vertex", "corner", "face", "line", or the name of a table.
    std::string type;
    std::optional<std::uint32_t> components;  ///< None for a list.
  };
  struct Object {
    std::string name;
    std::uint64_t faces = 0;
    Bounds bounds{};
  };

  std::string precision{};  ///< Of the positions: "float" or "double".
  std::uint64_t vertices = 0;
  std::uint64_t unused_vertices = 0;
  std::uint64_t duplicate_vertices = 0;  ///< Those that repeat a position.
  std::uint64_t mergeable_vertices = 0;  ///< Those that repeat its attributes too.
  std::uint64_t faces = 0;
  std::uint64_t triangles = 0;
  std::uint64_t degenerate_faces = 0;
  std::uint64_t duplicate_faces = 0;
  std::uint64_t lines = 0;
  std::uint64_t points = 0;
  std::vector<Attribute> attributes{};
  std::vector<std::string> materials{};
  Bounds bounds{};
  std::vector<Object> objects{};  ///< At least one.
  MeshTopology stored{};          ///< By the mesh's own indices.
  MeshTopology merged{};          ///< With equal positions merged.
  double auto_tolerance = 0;
  std::string fingerprint{};
  Diagnosis diagnosis{};  ///< With equal positions merged or, of a file that is closed as it is stored, of that.
};

MESHWELD_API MeshInfo inspect(const Mesh& mesh, const Tolerance& max_gap = default_max_gap,
                              const Execution& execution = {});

struct InspectOptions {
  bool allow_outside_references = false;
  std::filesystem::path preview{};  ///< Also draw the mesh as stored and with equal positions merged, as a .png file.
  Execution execution{};
  WarningHandler on_warning{};
  StageHandler on_stage{};
  Tolerance max_gap = default_max_gap;      ///< A wider gap is a hole, and no crack.
  ViewDirection view{};                     ///< Of the preview.
  Requirement require = Requirement::none;  ///< It sets `requirement_met`.
};

struct FileInfo : MeshInfo, Journal {
  std::string input{};
  std::string format{};  ///< The usual extension of its content.
  bool text = false;
  std::string error{};  ///< Why one file of a batch failed.

  /// Of the file as it is: each object of a scene by itself, by its indices, with seams closed. STL has no indices, so
  /// its equal positions are merged.
  std::optional<Diagnosis> stored_diagnosis{};
  std::optional<bool> requirement_met{};  ///< By that.
};

/// `topology` on what `read_mesh` gives. For STL, which has no indices, equal positions are merged first.
MESHWELD_API MeshTopology read_topology(const std::filesystem::path& path, const ReadOptions& options = {});

/// `inspect` on what `read_mesh` gives.
MESHWELD_API FileInfo inspect_file(const std::filesystem::path& path, const InspectOptions& options = {});

/// The same for each file, and for the meshes in and below each folder. A file that fails gets an `error`, and the rest
/// go on. `on_file` hears of each in turn. It draws no preview.
MESHWELD_API std::vector<FileInfo> inspect_batch(std::span<const std::filesystem::path> inputs,
                                                 const InspectOptions& options = {},
                                                 const std::function<void(const FileInfo&)>& on_file = {});

}  // namespace meshweld
