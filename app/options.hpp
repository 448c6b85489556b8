#pragma once

#include <optional>
#include <string>
#include <vector>

#include "meshweld/options.hpp"

namespace meshweld::app {

enum class Command { weld, info, diff };

enum class Program { plain, mpi };

struct Options {
  Command command = Command::weld;
  std::vector<std::string> inputs;
  std::string output;
  std::string out_dir;
  bool in_place = false;
  bool check = false;
  FileWeldOptions weld;  ///< `info` and `diff` take the fields that they have.
  bool json = false;
  bool quiet = false;
  bool verbose = false;
};

/// Nothing if the arguments asked only for help or the version, which have then been printed. Throws for bad ones.
std::optional<Options> parse_options(int argc, const char* const* argv, Program program = Program::plain);

/// A command as its help shows it.
struct CommandHelp {
  struct Option {
    std::vector<std::string> names;
    std::string value;  ///< Its shape, as in "first|sorted"; empty for a flag.
    std::string text;
    std::string group;
  };
  std::string name;  ///< Empty for the weld.
  std::string usage;
  std::string summary;
  std::string footer;
  std::vector<Option> options;
};

std::vector<CommandHelp> describe_commands();

}  // namespace meshweld::app
