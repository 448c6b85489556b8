#pragma once

#include <optional>
#include <string>
#include <vector>

#include "journal.hpp"
#include "meshweld/bounds.hpp"
#include "meshweld/io.hpp"
#include "meshweld/weld_mesh.hpp"
#include "options.hpp"

namespace meshweld::app {

template <class T>
struct Change {
  T before{};
  T after{};
};

/// What one weld did. For glTF it sums over the primitives.
struct Report {
  std::vector<std::string> inputs;
  std::string output;           ///< Empty if nothing was written.
  std::string error;            ///< Why one file of many failed.
  std::optional<bool> changed;  ///< Known for `--check` and `--in-place`.
  Change<std::uint64_t> vertices;
  Change<std::uint64_t> faces;
  WriteReport written;
  MeshWeldReport weld;
  double tolerance = 0;
  bool tolerances_differ = false;  ///< Between primitives; `tolerance` is the largest.
  std::uint64_t flat_faces = 0;    ///< Those that were degenerate before a tolerance touched them.
  Bounds bounds;
  std::optional<Change<Topology>> topology;
  std::string device = "cpu";
  Journal journal;
};

struct BatchReport {
  std::vector<Report> files;
  std::uint64_t changed = 0;  ///< Written, or for `--check`, in need of it.
  std::uint64_t failed = 0;
  double seconds = 0;
};

// These print to standard error.
void print_summary(const Report& report, const Options& options);
/// For one file of many: its warnings, and its error or a line on what changed.
void print_outcome(const Report& report, const Options& options);
void print_totals(const BatchReport& report, const Options& options);

/// As in "3 unused, 1 degenerate", without the zeros.
std::string list_counts(std::initializer_list<std::pair<std::uint64_t, const char*>> counts);
std::string box_text(const Bounds& box);

}  // namespace meshweld::app
