// The library's options from a dict that `native_options` in _options.py has checked. A key has the name of its field,
// and a field without a key keeps its default. Every call that gets such options can be ended by Ctrl-C.
#pragma once

#include "meshweld/diff.hpp"
#include "meshweld/inspect.hpp"
#include "meshweld/weld_file.hpp"
#include "module.hpp"

namespace meshweld::python {

/// The device is the CPU unless one is given, since a process that has started CUDA cannot fork.
Execution execution_from(const nb::dict& given);

MeshWeldOptions weld_options_from(const nb::dict& given);
ReadOptions read_options_from(const nb::dict& given);
WriteOptions write_options_from(const nb::dict& given);
FileWeldOptions file_options_from(const nb::dict& given);
InspectOptions inspect_options_from(const nb::dict& given);
DiffOptions diff_options_from(const nb::dict& given);

}  // namespace meshweld::python
