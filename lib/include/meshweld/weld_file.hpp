#pragma once

#include <concepts>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "meshweld/document.hpp"
#include "meshweld/preview.hpp"

// From file to file in one call, as the command line does it. Link `meshweld::io`.
namespace meshweld {

/// Where a weld goes: to a path, over its input, or nowhere.
class FileDestination {
 public:
  enum class Kind { path, in_place, check };

  /// A file, or "-" for standard output. For `weld_batch`, a folder. A file that is an input gets the care of
  /// `in_place`.
  template <std::convertible_to<std::filesystem::path> Path>
  FileDestination(const Path& path) : path_(path) {}  // NOLINT(google-explicit-constructor)

  /// Replaces the input if the weld changes it. Throws `unsupported`, and leaves it, if anything would be lost.
  /// This and `check` imply `keep_solids`.
  static FileDestination in_place() { return FileDestination(Kind::in_place); }

  /// Writes nothing, and reports whether the weld would change the input.
  static FileDestination check() { return FileDestination(Kind::check); }

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  explicit FileDestination(Kind kind) : kind_(kind) {}

  Kind kind_ = Kind::path;
  std::filesystem::path path_;
};

struct FileWeldOptions {
  /// What merges. Its `weld.execution` sets the threads, and hears the progress, of the whole job.
  MeshWeldOptions mesh{};

  // As in `ReadOptions` and `WriteOptions`.
  std::string format{};
  Encoding encoding = Encoding::keep;
  Precision precision = Precision::keep;
  bool copy_references = true;
  bool allow_outside_references = false;

  bool topology = false;            ///< Fill in `topology` and `diagnosis`. `require` and `automatic` imply it.
  std::filesystem::path remap{};    ///< Also write each old vertex's new number, as a NumPy .npy file.
  std::filesystem::path preview{};  ///< Also draw the mesh before and after, as a .png file.

  WarningHandler on_warning{};
  StageHandler on_stage{};

  Requirement require = Requirement::none;  ///< It sets `requirement_met`. The output is written either way.
  ViewDirection view{};                     ///< Of the preview.

  /// The most memory that the job may take, in bytes. If it needs more, it goes in parts, through temporary files, and
  /// gives the same bytes. With 0, what the system has available decides. docs/scale.md lists what cannot work in
  /// parts.
  std::uint64_t memory_limit = 0;
  std::filesystem::path temp_dir{};  ///< For those files. If empty, the output's folder.
};

/// How a weld in parts went.
struct InPartsReport {
  std::uint64_t blocks = 0;
  std::uint64_t memory_limit = 0;     ///< 0 across ranks that have none.
  std::uint64_t temporary_bytes = 0;  ///< The most that this process had on the disk.
};

struct FileReport : DocumentReport, Journal {
  std::vector<std::string> inputs{};
  std::string output{};           ///< Empty if nothing was written.
  std::optional<bool> changed{};  ///< Known for a check and in place.
  WriteReport written{};
  std::string device = "cpu";  ///< Or such as "cuda:0".
  std::string error{};         ///< Why one file of a batch failed.

  /// By indices. For STL, which has none, as a reader gets it that merges equal positions. Where the output stores
  /// objects apart, as 3MF and glTF do, each counts by itself.
  std::optional<BeforeAndAfter<MeshTopology>> topology{};
  std::optional<Diagnosis> diagnosis{};   ///< Of the result.
  std::optional<bool> requirement_met{};  ///< By the diagnosis, the losses and `passed_through`.
  Losses passed_through{};                ///< Geometry that was copied unwelded. Each is a warning too.
  bool made_non_manifold = false;         ///< A weld without repair joined surfaces that only touch.
  bool surface_spans_objects = false;     ///< Storing the objects apart opens the result, or keeps it from being solid.
  bool across_primitives_would_help = false;
  bool output_has_indices = true;  ///< Without them, sheets that touch have to move apart.
  bool flat_shaded = false;        ///< A viewer shows most of the result as facets, which `normals` would smooth.
  /// The size of the inputs with their buffers, and of the output with the files beside it; 0 if there is none.
  BeforeAndAfter<std::uint64_t> bytes{};
  /// Set if the weld went in parts. Then `weld` has no remap, and `made_non_manifold` and `flat_shaded` are not looked
  /// into.
  std::optional<InPartsReport> in_parts{};
};

/// Reads, welds and writes. A scene that keeps its format is welded mesh by mesh, and keeps all else. The output and
/// the files beside it appear whole or not at all. An input that is a folder stands for the meshes in and below it.
MESHWELD_API FileReport weld_file(const std::filesystem::path& input, const FileDestination& output,
                                  const FileWeldOptions& options = {});

/// The same for several inputs, which are joined in order into one mesh.
MESHWELD_API FileReport weld_file(std::span<const std::filesystem::path> inputs, const FileDestination& output,
                                  const FileWeldOptions& options = {});

inline FileReport weld_file(std::initializer_list<std::filesystem::path> inputs, const FileDestination& output,
                            const FileWeldOptions& options = {}) {
  return weld_file(std::span(inputs.begin(), inputs.size()), output, options);
}

/// With just the options of the weld, as in `weld_file(a, b, {.tolerance = 1e-4})`. It is a template so that `{}` is
/// not ambiguous.
template <class = void>
FileReport weld_file(const std::filesystem::path& input, const FileDestination& output,
                     const MeshWeldOptions& options) {
  return weld_file(input, output, FileWeldOptions{.mesh = options});
}

template <class = void>
FileReport weld_file(std::initializer_list<std::filesystem::path> inputs, const FileDestination& output,
                     const MeshWeldOptions& options) {
  return weld_file(inputs, output, FileWeldOptions{.mesh = options});
}

/// A mesh, or a link to a folder, that lies in a folder that was named, and was not taken.
struct SkippedFile {
  std::string file;
  std::string reason;  ///< In words, which may change between releases.
};

struct BatchReport {
  std::vector<FileReport> files{};  ///< In the order of the inputs, and without their remaps.
  std::uint64_t changed = 0;        ///< Written, or in a check, in need of it.
  std::uint64_t failed = 0;
  double seconds = 0;
  std::uint64_t unmet = 0;             ///< Those that do not meet the requirement.
  std::vector<SkippedFile> skipped{};  ///< Each is a warning too.
  /// How many results are solid, where the options have their topology looked into.
  std::optional<std::uint64_t> solid{};
};

/// Welds each file by itself, several at a time. A file that fails gets an `error` in its report, and the rest go on;
/// outputs that collide are refused before any work. `on_file` hears of each file in an order that timing does not
/// change. It and the options' handlers are called one at a time, but on any of the batch's threads.
MESHWELD_API BatchReport weld_batch(std::span<const std::filesystem::path> inputs, const FileDestination& folder,
                                    const FileWeldOptions& options = {},
                                    const std::function<void(const FileReport&)>& on_file = {});

}  // namespace meshweld
