#pragma once

#include <optional>
#include <string>
#include <vector>

#include "meshweld/io.hpp"
#include "meshweld/weld_mesh.hpp"

namespace meshweld::app {

struct Tolerance {
  enum class Kind { distance, percent, automatic };
  Kind kind = Kind::distance;
  double value = 0;
};

struct Options {
  std::vector<std::string> inputs;
  std::string output;
  Tolerance tolerance;
  MeshWeldOptions weld;
  ReadOptions read;
  WriteOptions write;
  std::string remap;
  bool topology = false;
  bool json = false;
  bool quiet = false;
  bool verbose = false;
};

/// Nothing if the arguments asked only for help or the version, which have then been printed. Throws for bad ones.
std::optional<Options> parse_options(int argc, const char* const* argv);

}  // namespace meshweld::app
