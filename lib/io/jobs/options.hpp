// What the options that were given ask of a job.
#pragma once

#include "meshweld/options.hpp"

namespace meshweld::io {

/// What of a file an option has to see or change, so that none of that may be passed through.
enum class Reach { nothing, vertices, faces };

/// The default asks the most, so that an option which says nothing is refused where it may not work.
struct Needs {
  bool whole_mesh = true;  ///< It cannot work in parts.
  Reach reach = Reach::faces;
  const char* value = "";  ///< For a message, such as " sorted".
};

struct Request {
  std::string_view option;
  Needs needs;
};

/// One for each option that is not at its default.
std::vector<Request> requests_in(const FileWeldOptions& options);

/// Whether all options but those of the execution are at their defaults.
bool is_plain_weld(const MeshWeldOptions& options);

}  // namespace meshweld::io
