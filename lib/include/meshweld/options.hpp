// Options by name and from text, for a program that passes on its user's settings. Link `meshweld::io`.
#pragma once

#include <string_view>
#include <vector>

#include "meshweld/diff.hpp"
#include "meshweld/inspect.hpp"
#include "meshweld/io.hpp"
#include "meshweld/weld_file.hpp"

namespace meshweld {

struct OptionInfo {
  /// The kinds of call that take options, as bits.
  enum Calls : unsigned {
    reading = 1U << 0U,
    writing = 1U << 1U,
    welding_arrays = 1U << 2U,
    welding_across_ranks = 1U << 3U,
    welding_meshes = 1U << 4U,
    welding_batches = 1U << 5U,
    welding_files = 1U << 6U,
    inspecting = 1U << 7U,
    previewing = 1U << 8U,
    comparing = 1U << 9U,
  };

  std::string_view name;     ///< That of its field, such as "drop_unused".
  std::string_view section;  ///< Of the command's help. Empty if the command has no flag for it.
  std::string_view shape;    ///< Of its value, such as "first|sorted". Empty for a switch.
  std::string_view help;     ///< It names other options in backticks.
  unsigned calls = 0;
  bool is_list = false;           ///< Each value that it is given is added.
  bool needs_whole_mesh = false;  ///< No value but the default works in parts.
  bool is_on_by_default = false;  ///< Of a switch.
};

MESHWELD_API std::vector<OptionInfo> list_options();

/// Takes a value as the command does, and "true" or "false" for a switch. Throws `invalid_argument` for any other, and
/// for an unknown name.
MESHWELD_API void set_option(FileWeldOptions& options, std::string_view name, std::string_view value);

// `FileWeldOptions` has a field for every option. These give the other calls theirs, without the handlers.
MESHWELD_API ReadOptions read_options_of(const FileWeldOptions& options);
MESHWELD_API WriteOptions write_options_of(const FileWeldOptions& options);
MESHWELD_API InspectOptions inspect_options_of(const FileWeldOptions& options);
MESHWELD_API DiffOptions diff_options_of(const FileWeldOptions& options);

}  // namespace meshweld
