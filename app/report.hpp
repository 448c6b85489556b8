#pragma once

#include <optional>
#include <string>
#include <vector>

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
  std::string output;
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
  std::vector<std::pair<std::string, double>> stages;  ///< Names and seconds.
  std::vector<std::string> warnings;

  [[nodiscard]] double seconds() const;
};

/// To standard error.
void print_summary(const Report& report, const Options& options);

std::string to_json(const Report& report);

}  // namespace meshweld::app
